package dev.sparklance.benchmarks.tpcds;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** TPC-DS's queries, as Spark's own tests have them. They name their tables without a namespace. */
public final class TpcdsQueries {
  private static final Set<Integer> IN_TWO_PARTS = Set.of(14, 23, 24, 39);

  /** From 01 to 99, with such as 14a and 14b. */
  public static final List<String> NAMES =
      IntStream.rangeClosed(1, 99)
          .boxed()
          .flatMap(
              number ->
                  (IN_TWO_PARTS.contains(number) ? Stream.of("a", "b") : Stream.of(""))
                      .map(part -> "%02d%s".formatted(number, part)))
          .toList();

  private TpcdsQueries() {}

  public static String text(String name) {
    try {
      return IOUtils.resourceToString("/tpcds/q" + name.replaceFirst("^0", "") + ".sql", UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
