package dev.sparklance.differential;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A column whose values are hashes of the row's id, so that no pattern hides a shift between rows.
 *
 * @param template its value in SQL, where each {@code #} is another hash
 * @param tested the paths that a condition may compare, each with a template for its values
 */
record HashedColumn(String name, Use use, String template, List<HashedColumn> tested) {
  enum Use {
    /** Few distinct values, which can be grouped by. */
    KEY,
    /** Many values, with an exact sum. */
    SUMMED,
    /** It can be sorted. */
    ORDERED,
    /** It is only selected and compared. */
    OTHER
  }

  private static final String FLAG = "# > 0";
  private static final String WORD =
      "element_at(array('', 'a', 'é', '😀', 'it\\'s', 'a%'), int(pmod(#, 6)) + 1)";

  static final List<HashedColumn> ALL =
      List.of(
          scalar("flag", Use.KEY, FLAG),
          scalar("tiny", Use.KEY, "tinyint(# % 128)"),
          scalar("small", Use.SUMMED, "smallint(# % 32768)"),
          scalar("n", Use.SUMMED, "int(# % 2147483648)"),
          scalar("big", Use.ORDERED, "#"),
          scalar(
              "f",
              Use.OTHER,
              "CASE pmod(#, 9) WHEN 0 THEN float('NaN') WHEN 1 THEN float('-0.0') ELSE float(# %"
                  + " 999 / 7) END"),
          scalar("d", Use.ORDERED, "IF(pmod(#, 99) = 0, double('NaN'), # / 3D)"),
          scalar("price", Use.SUMMED, "CAST(# % 1000000000 * 0.01 AS DECIMAL(9, 2))"),
          scalar("wide", Use.SUMMED, "CAST(# * 1.0000000001 AS DECIMAL(32, 10))"),
          scalar("word", Use.KEY, WORD),
          scalar("text", Use.ORDERED, "repeat(hex(#), int(pmod(#, 14)))"),
          scalar("bytes", Use.ORDERED, "unhex(hex(shiftright(#, int(pmod(#, 64)))))"),
          scalar("day", Use.KEY, "date_from_unix_date(int(# % 400))"),
          scalar("at", Use.ORDERED, "timestamp_micros(# % 4000000000000000)"),
          scalar("wall", Use.ORDERED, "to_timestamp_ntz(timestamp_micros(# % 4000000000000000))"),
          scalar("span", Use.ORDERED, "make_dt_interval(int(# % 999), 0, 0, 0.000001)"),
          scalar("months", Use.KEY, "make_ym_interval(0, int(# % 50))"),
          nested("flags", "slice(array(" + FLAG + ", NULL, " + FLAG + "), 1, int(pmod(#, 4)))"),
          nested("embedding", "array(float(# % 99), float(# % 7), 0.5F)"),
          nested(
              "items",
              "slice(array(named_struct('k', int(# % 9), 'w', "
                  + WORD
                  + "), NULL), 1, int(pmod(#, 3)))"),
          nested("votes", "map('x', " + FLAG + ", hex(# % 9), " + FLAG + ")"),
          nested("any", "CAST(# % 999 AS VARIANT)"),
          new HashedColumn(
              "info",
              Use.OTHER,
              "named_struct('ok', " + FLAG + ", 'label', IF(" + FLAG + ", " + WORD + ", NULL))",
              List.of(scalar("info.ok", Use.KEY, FLAG), scalar("info.label", Use.KEY, WORD))));

  private static HashedColumn scalar(String name, Use use, String template) {
    return new HashedColumn(
        name, use, template, List.of(new HashedColumn(name, use, template, List.of())));
  }

  private static HashedColumn nested(String name, String template) {
    return new HashedColumn(name, Use.OTHER, template, List.of());
  }

  /** A value for the row with this id, which is never NULL. */
  String value(String id, long salt) {
    int[] hashes = {0};
    return Pattern.compile("#")
        .matcher(template)
        .replaceAll(unused -> "xxhash64(%s, '%s', %d, %d)".formatted(id, name, salt, hashes[0]++));
  }

  String valueOrNull(String id, long salt) {
    return "IF(pmod(hash(%s, '%s', %d), 7) = 0, NULL, %s)"
        .formatted(id, name, salt, value(id, salt));
  }
}
