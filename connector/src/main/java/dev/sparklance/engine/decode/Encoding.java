package dev.sparklance.engine.decode;

import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** How some values became buffers: one of Lance's {@code CompressiveEncoding} messages. */
record Encoding(Shape shape, Opener opener) {
  @FunctionalInterface
  interface Opener {
    Chunk open(Slice[] buffers, int count);
  }

  private static final int FLAT = 1;
  private static final int VARIABLE = 2;
  private static final int OUT_OF_LINE_PACKING = 4;
  private static final int INLINE_PACKING = 5;
  private static final int FSST = 6;
  private static final int RUNS = 8;
  private static final int SPLIT_BYTES = 9;
  private static final int GENERAL = 10;
  private static final int FIXED_SIZE_LIST = 11;

  private static final Set<Long> WORD_BITS = Set.of(8L, 16L, 32L, 64L);

  Chunk open(int count, Slice... buffers) {
    return opener.open(buffers, count);
  }

  /** That of a page's values. */
  static Encoding ofChunks(UnknownFieldSet message) throws IOException {
    return parse(message, false);
  }

  /** That of a dictionary, or of a chunk's levels, which always have one buffer. */
  static Encoding ofBlock(UnknownFieldSet message) throws IOException {
    return parse(message, true);
  }

  /** The symbols of strings that are compressed one by one, or null if they are plain. */
  static @Nullable SymbolTable ofEachString(UnknownFieldSet message) throws IOException {
    UnknownLayout.unless(
        Protobuf.hasOnly(message, VARIABLE, FSST)
            && parse(message, false).shape().equals(Shape.STRING));
    return message.hasField(FSST) ? symbols(Protobuf.child(message, FSST)) : null;
  }

  /** The shape of values that lie one after another as they are. */
  static Shape ofEachValue(UnknownFieldSet message) throws IOException {
    UnknownLayout.unless(Protobuf.hasOnly(message, FIXED_SIZE_LIST));
    return parse(message, false).shape();
  }

  private static Encoding parse(UnknownFieldSet message, boolean block) throws IOException {
    UnknownLayout.unless(message.asMap().size() == 1);
    int kind = message.asMap().keySet().iterator().next();
    UnknownFieldSet body = Protobuf.child(message, kind);
    return switch (kind) {
      case FLAT -> flat(flatBits(message));
      case VARIABLE -> strings(offsetBits(message), block, null);
      case FSST -> strings(offsetBits(Protobuf.child(known(body, 1, 2), 2)), block, symbols(body));
      case INLINE_PACKING -> inline(wordBits(Protobuf.number(known(body, 1), 1)));
      case OUT_OF_LINE_PACKING ->
          outOfLine(
              wordBits(Protobuf.number(known(body, 1, 3), 1)), flatBits(Protobuf.child(body, 3)));
      case RUNS -> {
        UnknownLayout.unless(flatBits(Protobuf.child(known(body, 1, 2), 2)) == Byte.SIZE);
        int bits = wordBits(flatBits(Protobuf.child(body, 1)));
        yield numbers(
            bits,
            (buffers, count) ->
                block ? Runs.ofBlock(buffers[0], bits) : new Runs(buffers[0], buffers[1], bits));
      }
      case SPLIT_BYTES -> splitBytes(wordBits(flatBits(Protobuf.child(known(body, 1), 1))));
      case GENERAL ->
          general(
              Protobuf.number(Protobuf.child(known(body, 1, 3), 1), 1),
              parse(Protobuf.child(body, 3), block));
      case FIXED_SIZE_LIST ->
          vectors(
              Math.toIntExact(
                  Protobuf.number(known(body, 1, 2), 1)
                      * wordBits(flatBits(Protobuf.child(body, 2)))));
      default -> throw new UnknownLayout();
    };
  }

  private static Encoding flat(int bits) {
    return numbers(bits, (buffers, count) -> new FlatNumbers(buffers[0], bits, count));
  }

  /** One block, after a word that has its width. */
  private static Encoding inline(int bits) {
    int word = bits / Byte.SIZE;
    return numbers(
        bits,
        (buffers, count) ->
            new PackedNumbers(buffers[0].from(word), bits, buffers[0].unsigned(0, word), 1));
  }

  /**
   * Blocks of one width. The numbers after the last whole block are left unpacked if that takes
   * less room.
   */
  private static Encoding outOfLine(int bits, int width) {
    return numbers(
        bits,
        (buffers, count) -> {
          int blocks = count / PackedNumbers.BLOCK;
          int packed = blocks * PackedNumbers.BLOCK;
          Slice rest = buffers[0].from((long) packed * width / Byte.SIZE);
          if (rest.length() != (count - packed) * bits / Byte.SIZE) {
            return new PackedNumbers(buffers[0], bits, width, blocks + 1);
          }
          Chunk head = new PackedNumbers(buffers[0], bits, width, blocks);
          Chunk tail = new FlatNumbers(rest, bits, count - packed);
          return (selection, from, to, first, out) -> {
            int middle = Math.min(to, selection.seek(from, first + packed));
            head.read(selection, from, middle, first, out);
            if (middle < to) {
              tail.read(selection, middle, to, first + packed, out);
            }
          };
        });
  }

  /** The first bytes of all numbers, then their second ones, and so on. */
  private static Encoding splitBytes(int bits) {
    int width = bits / Byte.SIZE;
    return numbers(
        bits,
        (buffers, count) -> {
          Slice split = buffers[0].part(0, (long) count * width);
          byte[] joined = new byte[split.length()];
          for (int part = 0, at = split.start(); part < width; part++) {
            for (int i = part; i < joined.length; i += width) {
              joined[i] = split.array()[at++];
            }
          }
          return new FlatNumbers(new Slice(joined), bits, count);
        });
  }

  /** Only the first buffer is compressed. */
  private static Encoding general(long scheme, Encoding inner) throws UnknownLayout {
    UnknownLayout.unless(scheme == 1 || scheme == 2);
    Codec codec = scheme == 1 ? Codec.LZ4 : Codec.ZSTD;
    return new Encoding(
        inner.shape,
        (buffers, count) -> {
          buffers[0] = codec.decompress(buffers[0]);
          return inner.open(count, buffers);
        });
  }

  private static Encoding strings(int bits, boolean block, @Nullable SymbolTable symbols) {
    return new Encoding(
        Shape.STRING,
        (buffers, count) ->
            block
                ? Strings.ofBlock(buffers[0], bits, count)
                : new Strings(buffers[0], new FlatNumbers(buffers[0], bits, count + 1), symbols));
  }

  private static Encoding vectors(int bits) {
    int width = bits / Byte.SIZE;
    return new Encoding(
        Shape.vector(bits),
        (buffers, count) ->
            (selection, from, to, first, out) -> {
              for (int i = from; i < to; i++) {
                out.setSpan(
                    i,
                    out.append(
                        buffers[0].part((long) width * (selection.rows()[i] - first), width)),
                    width);
              }
            });
  }

  private static Encoding numbers(int bits, Opener opener) {
    return new Encoding(Shape.number(bits), opener);
  }

  private static @Nullable SymbolTable symbols(UnknownFieldSet fsst) {
    return SymbolTable.of(new Slice(Protobuf.bytes(fsst, 1).toByteArray()));
  }

  private static int offsetBits(UnknownFieldSet variable) throws IOException {
    return wordBits(flatBits(Protobuf.child(known(only(variable, VARIABLE), 1), 1)));
  }

  private static int flatBits(UnknownFieldSet flat) throws IOException {
    return Math.toIntExact(Protobuf.number(known(only(flat, FLAT), 1), 1));
  }

  private static int wordBits(long bits) throws UnknownLayout {
    UnknownLayout.unless(WORD_BITS.contains(bits));
    return (int) bits;
  }

  private static UnknownFieldSet only(UnknownFieldSet message, int kind) throws IOException {
    UnknownLayout.unless(message.hasField(kind));
    return Protobuf.child(message, kind);
  }

  private static UnknownFieldSet known(UnknownFieldSet body, Integer... fields)
      throws UnknownLayout {
    UnknownLayout.unless(Protobuf.hasOnly(body, fields));
    return body;
  }
}
