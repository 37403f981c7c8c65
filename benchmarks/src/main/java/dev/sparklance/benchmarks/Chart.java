package dev.sparklance.benchmarks;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Draws the speeds in a report's first table as SVG. */
final class Chart {
  /** A row's name, and the first of its speeds. */
  private static final Pattern ROW =
      Pattern.compile("^\\| ([^|]+) \\|[^x\\n]*\\| (\\d+\\.\\d+)x (\\w+)", Pattern.MULTILINE);

  private static final int ROW_HEIGHT = 18;
  private static final int TOP = 44;
  private static final int WIDTH = 860;
  private static final int PARITY = 370;
  private static final int PIXELS_PER_DOUBLING = 72;

  private Chart() {}

  static String svg(String markdown) {
    String table = markdown.substring(markdown.indexOf("| Median ms")).split("\n\n", 2)[0];
    List<MatchResult> rows = ROW.matcher(table).results().toList();
    int bottom = TOP + rows.size() * ROW_HEIGHT;
    StringBuilder svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
            <rect width="100%%" height="100%%" fill="white"/>
            <text x="10" y="18" font-weight="bold">Lance's speed, as a multiple of the fastest peer's</text>
            """
                .formatted(WIDTH, bottom + 10));
    for (int speed = 1; speed <= 32; speed *= 2) {
      svg.append(
          "<path d=\"M%d %dV%d\" stroke=\"%s\"/><text x=\"%1$d\" y=\"%d\" text-anchor=\"middle\">%dx</text>\n"
              .formatted(x(speed), TOP - 4, bottom, speed <= 2 ? "#555" : "#ddd", TOP - 8, speed));
    }
    for (int i = 0; i < rows.size(); i++) {
      svg.append(bar(rows.get(i), TOP + i * ROW_HEIGHT));
    }
    return svg.append("</svg>\n").toString();
  }

  private static String bar(MatchResult row, int y) {
    double speed = Double.parseDouble(row.group(2));
    int end = x(speed);
    return """
    <text x="10" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="13" fill="%s"/>\
    <text x="%d" y="%1$d">%sx %s</text>
    """
        .formatted(
            y + 11,
            row.group(1),
            Math.min(PARITY, end),
            y,
            Math.abs(end - PARITY),
            speed < 1 ? "#c4573b" : "#3b75af",
            Math.max(PARITY, end) + 5,
            row.group(2),
            row.group(3));
  }

  private static int x(double speed) {
    return PARITY + (int) Math.round(PIXELS_PER_DOUBLING * Math.log(speed) / Math.log(2));
  }
}
