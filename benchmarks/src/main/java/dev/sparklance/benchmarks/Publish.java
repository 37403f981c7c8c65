package dev.sparklance.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * Copies the figures that a benchmark has printed, from stdin, into the pages that show them, and
 * draws the chart again.
 */
public final class Publish {
  /** The chart is of the first. */
  private static final List<String> PAGES = List.of("benchmarks.md", "search.md");

  /** A table can name the same work again, for another peer. */
  private record Place(String header, String row, int occurrence) {}

  private Publish() {}

  /** The argument is the folder of the docs. */
  public static void main(String[] args) throws IOException {
    Path docs = Path.of(args[0]);
    String output = new String(System.in.readAllBytes(), UTF_8);
    List<String> pages = new ArrayList<>();
    for (String name : PAGES) {
      String page = update(Files.readString(docs.resolve(name)), output);
      Files.writeString(docs.resolve(name), page);
      pages.add(page);
    }
    Files.writeString(docs.resolve("benchmarks.svg"), Chart.svg(pages.get(0)));
    unshown(pages, output).forEach(row -> System.err.println("No page shows " + row));
  }

  /**
   * The page says which rows it shows, and where: each takes the figures of the same name under the
   * same header.
   */
  static String update(String page, String output) {
    List<String> printed = output.lines().toList();
    List<String> shown = new ArrayList<>(page.lines().toList());
    Map<Place, Integer> sources = new HashMap<>();
    places(printed).forEach((line, place) -> sources.put(place, line));
    places(shown)
        .forEach(
            (line, place) -> {
              Integer source = sources.get(place);
              if (source != null) {
                shown.set(line, printed.get(source));
              }
            });
    return String.join("\n", shown) + "\n";
  }

  /** A row that was renamed is among these, and has left its old figures on a page. */
  static List<String> unshown(List<String> pages, String output) {
    List<String> shown = pages.stream().flatMap(String::lines).toList();
    return output.lines().filter(line -> isRow(line) && !shown.contains(line)).toList();
  }

  /** The place of each row of a table, by its line. */
  private static Map<Integer, Place> places(List<String> lines) {
    Map<Integer, Place> places = new LinkedHashMap<>();
    Map<String, Integer> occurrences = new HashMap<>();
    String header = "";
    for (int line = 0; line < lines.size(); line++) {
      String text = lines.get(line);
      if (!isRow(text)) {
        occurrences.clear();
        continue;
      }
      if (occurrences.isEmpty()) {
        header = text;
      }
      String row = StringUtils.substringBefore(text, " | ");
      places.put(line, new Place(header, row, occurrences.merge(row, 1, Integer::sum)));
    }
    return places;
  }

  private static boolean isRow(String line) {
    return line.startsWith("| ");
  }
}
