package dev.sparklance.option;

/** A version of Lance's file format. */
public enum FileFormat {
  LEGACY("0.1"),
  V2_0("2.0"),
  V2_1("2.1"),
  V2_2("2.2"),
  V2_3("2.3");

  static final ValueType<FileFormat> TYPE =
      ValueType.oneOf("2.2", "2.1", "2.0", "2.3", "0.1", "stable", "next", "legacy")
          .map(FileFormat::of);

  private final String number;

  FileFormat(String number) {
    this.number = number;
  }

  /** The format with this number, or the one that lance-core calls by this name. */
  public static FileFormat of(String text) {
    return switch (text) {
      case "legacy" -> LEGACY;
      case "stable" -> V2_1;
      case "next" -> V2_3;
      default -> valueOf(text.equals("0.1") ? "LEGACY" : "V" + text.replace('.', '_'));
    };
  }

  public boolean isBefore(FileFormat other) {
    return compareTo(other) < 0;
  }

  @Override
  public String toString() {
    return number;
  }
}
