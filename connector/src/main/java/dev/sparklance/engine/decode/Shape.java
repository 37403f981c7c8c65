package dev.sparklance.engine.decode;

/**
 * What a column's values are to a decoder: numbers, or runs of bytes.
 *
 * @param bits in each value, or 0 if that varies
 */
public record Shape(boolean isBytes, int bits) {
  public static final Shape STRING = new Shape(true, 0);

  /** Of a number with 128 bits, only the lower half is decoded. */
  public static Shape number(int bits) {
    return new Shape(false, bits);
  }

  public static Shape vector(int bits) {
    return new Shape(true, bits);
  }
}
