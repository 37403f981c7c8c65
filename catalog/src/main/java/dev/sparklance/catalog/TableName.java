package dev.sparklance.catalog;

import dev.sparklance.error.Refusal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.internal.SQLConf;

/** A table's name within a catalog. The default namespace is the empty one. */
record TableName(List<String> namespace, String table) {
  static final String DEFAULT = "default";

  /** Names become parts of paths, and Lance joins a name's parts with '$'. */
  private static final Pattern VALID =
      Pattern.compile("(?!\\.|__manifest$)[^/\\\\$\\p{Cntrl}]{1,120}");

  static boolean isValid(String name) {
    return VALID.matcher(name).matches();
  }

  static String requireValid(String name) {
    if (!isValid(name)) {
      throw Refusal.invalidArgument(
          "'%s' cannot name a Lance table or namespace. Give 1 to 120 characters, without '/', '\\', '$' or a leading '.'."
              .formatted(name));
    }
    return name;
  }

  /**
   * The one of {@code known} that a user means, in any letter case unless Spark is told otherwise.
   */
  static Optional<String> match(String typed, Collection<String> known) {
    if (known.contains(typed) || SQLConf.get().caseSensitiveAnalysis()) {
      return Optional.of(typed).filter(known::contains);
    }
    List<String> matches =
        known.stream().filter(typed::equalsIgnoreCase).distinct().sorted().toList();
    if (matches.size() > 1) {
      throw Refusal.invalidArgument(
          "'%s' could mean any of %s, which differ only in case. Type one exactly."
              .formatted(typed, matches));
    }
    return matches.stream().findFirst();
  }

  static List<String> append(List<String> namespace, String name) {
    return Stream.concat(namespace.stream(), Stream.of(name)).toList();
  }

  List<String> id() {
    return append(namespace, table);
  }

  @Override
  public String toString() {
    return String.join(".", namespace.isEmpty() ? List.of(DEFAULT, table) : id());
  }
}
