package dev.sparklance.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Copies the figures that a benchmark has printed, from stdin, into the page that shows them, and
 * draws its chart again.
 */
public final class Publish {
  private record Place(String header, String row) {}

  private Publish() {}

  /** The argument is the folder of the docs. */
  public static void main(String[] args) throws IOException {
    Path page = Path.of(args[0], "benchmarks.md");
    String updated = update(Files.readString(page), new String(System.in.readAllBytes(), UTF_8));
    Files.writeString(page, updated);
    Files.writeString(page.resolveSibling("benchmarks.svg"), Chart.svg(updated));
  }

  /**
   * The page says which rows it shows, and where: each takes the figures of the same name under the
   * same header.
   */
  static String update(String page, String output) {
    Map<Place, String> printed = new HashMap<>();
    List<String> lines = output.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      printed.put(placeOf(lines, i), lines.get(i));
    }
    List<String> shown = page.lines().toList();
    return IntStream.range(0, shown.size())
        .mapToObj(
            i ->
                isRow(shown.get(i))
                    ? printed.getOrDefault(placeOf(shown, i), shown.get(i))
                    : shown.get(i))
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private static Place placeOf(List<String> lines, int line) {
    int header = line;
    while (header > 0 && isRow(lines.get(header - 1))) {
      header--;
    }
    return new Place(lines.get(header), StringUtils.substringBefore(lines.get(line), " | "));
  }

  private static boolean isRow(String line) {
    return line.startsWith("| ");
  }
}
