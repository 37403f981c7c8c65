package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The command line. */
record Arguments(
    List<Workload> workloads,
    Set<Format> formats,
    Rounds warmUp,
    Rounds measured,
    boolean floors,
    boolean onS3) {
  static String usage() {
    return """
    usage: benchmarks/run [--formats lance,parquet,iceberg,delta] [--warm-up N] [--rounds N]
                          [--no-floors] [--s3] [ROW...]
           benchmarks/run search|cold|scale|layout|growth|encodings|publish

    Runs the rows that are named, or all of them. A ROW that is no whole name picks all that
    contain it. By default, quick rows get more rounds than slow ones. --s3 runs them on a local
    server with S3's delays, without floors, and counts its requests and bytes. JAVA_OPTS adds
    JVM flags. The rows:
    """
        + Workloads.ALL.stream().map(workload -> "  " + workload.name()).collect(joining("\n"));
  }

  static Arguments parse(String... args) {
    List<Workload> chosen = new ArrayList<>();
    Set<Format> formats = EnumSet.allOf(Format.class);
    Rounds warmUp = Rounds.WARM_UP;
    Rounds measured = Rounds.MEASURED;
    boolean onS3 = List.of(args).contains("--s3");
    boolean floors = !onS3;
    Deque<String> rest = new ArrayDeque<>(List.of(args));
    while (!rest.isEmpty()) {
      String arg = rest.remove();
      switch (arg) {
        case "--formats" -> formats = formats(value(arg, rest));
        case "--warm-up" -> warmUp = rounds(arg, value(arg, rest), 0);
        case "--rounds" -> measured = rounds(arg, value(arg, rest), 1);
        case "--no-floors" -> floors = false;
        case "--s3" -> {}
        default -> chosen.addAll(matching(arg));
      }
    }
    List<Workload> workloads =
        Workloads.ALL.stream().filter(row -> chosen.isEmpty() || chosen.contains(row)).toList();

    return new Arguments(workloads, formats, warmUp, measured, floors, onS3);
  }

  private static String value(String option, Deque<String> rest) {
    if (rest.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value.");
    }
    return rest.remove();
  }

  private static Rounds rounds(String option, String value, int least) {
    if (!value.matches("\\d{1,6}") || Integer.parseInt(value) < least) {
      throw new IllegalArgumentException(
          option + " needs a number from " + least + " up, not '" + value + "'.");
    }
    return Rounds.exactly(Integer.parseInt(value));
  }

  private static Set<Format> formats(String names) {
    return EnumSet.copyOf(Arrays.stream(names.split(",", -1)).map(Arguments::format).toList());
  }

  private static Format format(String name) {
    return Arrays.stream(Format.values())
        .filter(format -> format.provider().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no format '" + name + "'."));
  }

  private static List<Workload> matching(String filter) {
    String text = filter.toLowerCase(Locale.ROOT);
    List<Workload> matches =
        Workloads.ALL.stream()
            .filter(workload -> workload.name().toLowerCase(Locale.ROOT).contains(text))
            .toList();
    if (matches.isEmpty()) {
      throw new IllegalArgumentException("No option or row matches '" + filter + "'.");
    }
    return matches.stream()
        .filter(workload -> workload.name().equalsIgnoreCase(filter))
        .findFirst()
        .map(List::of)
        .orElse(matches);
  }
}
