package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.MarkdownTable.NONE;
import static dev.sparklance.benchmarks.MarkdownTable.number;
import static dev.sparklance.benchmarks.MarkdownTable.ratio;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The results as Markdown tables: times, sizes on disk, and any requests to S3. */
final class Report {
  private static final List<Contender> FORMATS = List.of(Format.values());
  private static final List<Contender> ALL =
      Stream.<Contender>concat(FORMATS.stream(), Stream.of(Floors.Kind.values())).toList();

  private final boolean onS3;
  private final List<Contender> timed;
  private final MarkdownTable times;
  private final MarkdownTable suites;
  private final MarkdownTable sizes;
  private final MarkdownTable traffic = table("Requests (MB)", FORMATS);

  /** The titles tell a run on S3 from a local one, whose rows have the same names. */
  Report(boolean onS3) {
    this.onS3 = onS3;
    String place = onS3 ? " on S3" : "";
    timed = onS3 ? FORMATS : ALL;
    times = table("Median ms" + place, timed, "Lance's speed", "Target", "Result");
    suites =
        new MarkdownTable(
            List.of(
                "Against the fastest peer" + place,
                "Queries",
                "Worst",
                "Median",
                "Best",
                "Slower"));
    sizes = table("MB on disk afterwards" + place, FORMATS);
  }

  void add(String name, List<Target> onDisk, Map<Contender, Measurement> results) {
    List<Target> targets = onS3 ? onDisk.stream().map(Target::onS3).toList() : onDisk;
    List<Target.Verdict> verdicts =
        targets.stream().flatMap(target -> target.judge(results).stream()).toList();
    List<String> row = cells(name, timed, results, result -> number(result.medianMillis()));
    row.add(list(verdicts.stream().map(each -> ratio(each.speed()) + " " + each.peer().title())));
    row.add(list(targets.stream().map(Target::toString)));
    row.add(list(verdicts.stream().map(Target.Verdict::result)));
    times.add(row);
    if (results.values().stream().anyMatch(result -> result.bytesOnDisk() > 0)) {
      sizes.add(cells(name, FORMATS, results, result -> number(result.bytesOnDisk() / 1e6)));
    }
    if (results.values().stream().anyMatch(result -> result.medianRequests() > 0)) {
      traffic.add(cells(name, FORMATS, results, Report::trafficOf));
    }
  }

  /** Adds the geometric mean of some queries, by their names, and how far their speeds spread. */
  void addSuite(String name, Target target, Map<String, Map<Contender, Measurement>> queries) {
    add(
        name + ", geometric mean",
        List.of(target),
        Measurement.geometricMeans(List.copyOf(queries.values())));
    List<Map.Entry<String, Double>> speeds =
        queries.entrySet().stream()
            .flatMap(
                query ->
                    Target.timesAll(1)
                        .judge(query.getValue())
                        .map(verdict -> Map.entry(query.getKey(), verdict.speed()))
                        .stream())
            .sorted(Map.Entry.comparingByValue())
            .toList();
    if (!speeds.isEmpty()) {
      suites.add(
          List.of(
              name,
              Integer.toString(speeds.size()),
              speedOf(speeds.get(0)),
              speedOf(speeds.get((speeds.size() - 1) / 2)),
              speedOf(speeds.get(speeds.size() - 1)),
              list(speeds.stream().filter(query -> query.getValue() < 1).map(Map.Entry::getKey))));
    }
  }

  private static String speedOf(Map.Entry<String, Double> query) {
    return "%s (%s)".formatted(ratio(query.getValue()), query.getKey());
  }

  private static String trafficOf(Measurement result) {
    return "%s (%s)".formatted(number(result.medianRequests()), number(result.medianBytes() / 1e6));
  }

  String markdown() {
    return Stream.of(times, suites, sizes, traffic)
        .filter(MarkdownTable::hasRows)
        .map(MarkdownTable::toString)
        .collect(joining("\n"));
  }

  private static String list(Stream<String> items) {
    String text = items.distinct().collect(joining(", "));
    return text.isEmpty() ? NONE : text;
  }

  private static List<String> cells(
      String name,
      List<Contender> columns,
      Map<Contender, Measurement> results,
      Function<Measurement, String> figure) {
    List<String> cells = new ArrayList<>(List.of(name));
    for (Contender contender : columns) {
      Measurement result = results.get(contender);
      cells.add(result == null ? NONE : figure.apply(result));
    }
    return cells;
  }

  private static MarkdownTable table(String subject, List<Contender> columns, String... last) {
    return new MarkdownTable(
        Stream.of(Stream.of(subject), columns.stream().map(Contender::title), Stream.of(last))
            .flatMap(titles -> titles)
            .toList());
  }
}
