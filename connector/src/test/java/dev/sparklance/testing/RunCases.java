package dev.sparklance.testing;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs SQL acceptance cases against a Spark catalog.
 *
 * <pre>
 * -- case: name      starts a case
 * SELECT ...;        a statement ends at a line that ends with ";"
 * --> a|b|NULL       an expected row of the statement above, in order
 * --> (no rows)      the statement returns nothing
 * --> error: text    it fails and the message chain contains the text (any case)
 * --> error          it fails in any way
 * </pre>
 *
 * <p>${t} and ${u} are fresh table names and ${format} is the provider. Arrays print as [a,b],
 * structs as {a,b}, maps as {k:v} sorted as text, binary as 0xFF and instants in UTC. Each case has
 * its own session, so SET, USE and temporary views end with it. A case stops at its first mismatch.
 */
public class RunCases {
  record Step(int line, String sql, List<String> expected) {}

  public record Case(Path file, String name, List<Step> steps) {}

  static final String USAGE =
      "usage: RunCases --format NAME --catalog-class CLASS [--conf k=v]... FILE.sql...";

  public static void main(String[] args) throws IOException {
    String format = null;
    String catalogClass = null;
    Map<String, String> conf = new LinkedHashMap<>();
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i < args.length; i++) {
      String arg = args[i];
      if (!arg.startsWith("--")) cases.addAll(parse(Path.of(arg)));
      else if (++i == args.length) abort(USAGE);
      else if (arg.equals("--format")) format = args[i];
      else if (arg.equals("--catalog-class")) catalogClass = args[i];
      else if (arg.equals("--conf") && args[i].contains("=")) {
        String[] pair = args[i].split("=", 2);
        conf.put(pair[0], pair[1]);
      } else abort(USAGE);
    }
    if (format == null || catalogClass == null) abort(USAGE);

    int passed = 0;
    Path dir = Files.createTempDirectory("sql-cases");
    try (SparkSession spark = start(format, catalogClass, conf, dir)) {
      spark.sql("CREATE NAMESPACE IF NOT EXISTS cat.db");
      for (int i = 0; i < cases.size(); i++) {
        Map<String, String> vars =
            Map.of("${t}", "cat.db.t" + i, "${u}", "cat.db.u" + i, "${format}", format);
        if (run(spark.newSession(), cases.get(i), vars)) passed++;
        spark.catalog().clearCache();
      }
    } finally {
      try (Stream<Path> paths = Files.walk(dir)) {
        paths.sorted(Comparator.reverseOrder()).forEach(p -> p.toFile().delete());
      }
    }
    System.out.println(passed + " passed, " + (cases.size() - passed) + " failed");
    System.exit(passed > 0 && passed == cases.size() ? 0 : 1);
  }

  static SparkSession start(String format, String catalog, Map<String, String> conf, Path dir)
      throws IOException {
    // Many cases fail on purpose; keep their stack traces out of the report.
    if (System.getProperty("log4j2.configurationFile") == null) {
      Path logConfig = dir.resolve("log4j2.properties");
      Files.writeString(
          logConfig,
"""
appender.e.type=Console
appender.e.name=e
appender.e.target=SYSTEM_ERR
appender.e.layout.type=PatternLayout
appender.e.layout.pattern=%p %c: %m%n
rootLogger.level=fatal
rootLogger.appenderRef.e.ref=e
""");
      System.setProperty("log4j2.configurationFile", logConfig.toString());
    }
    String root = Files.createDirectory(dir.resolve("catalog")).toString();
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.datetime.java8API.enabled", "true")
            .config("spark.sql.artifact.isolation.enabled", "false")
            .config("spark.sql.warehouse.dir", dir.resolve("session").toString())
            .config("spark.sql.catalog.cat", catalog);
    if (format.equals("iceberg")) {
      builder.config("spark.sql.catalog.cat.type", "hadoop");
      builder.config("spark.sql.catalog.cat.warehouse", root);
    } else {
      builder.config("spark.sql.catalog.cat.root", root);
    }
    conf.forEach(builder::config);
    return builder.getOrCreate();
  }

  public static List<Case> parse(Path file) throws IOException {
    if (!Files.isRegularFile(file)) abort(file + ": no such file");
    List<Case> cases = new ArrayList<>();
    List<Step> steps = null;
    List<String> pending = new ArrayList<>();
    int number = 0;
    for (String raw : Files.readAllLines(file)) {
      String line = raw.strip();
      String where = file + ":" + ++number + ": ";
      if (line.startsWith("-- case:")) {
        if (!pending.isEmpty()) abort(where + "the statement above lacks its ';'");
        steps = new ArrayList<>();
        cases.add(new Case(file, line.substring("-- case:".length()).strip(), steps));
      } else if (line.startsWith("-->")) {
        if (steps == null || steps.isEmpty() || !pending.isEmpty()) {
          abort(where + "an expectation must follow a complete statement");
        }
        steps.get(steps.size() - 1).expected().add(line.substring("-->".length()).strip());
      } else if (!line.isEmpty() && !line.startsWith("--")) {
        if (steps == null) abort(where + "statement outside a case");
        pending.add(raw.stripTrailing());
        if (line.endsWith(";")) {
          String sql = String.join("\n", pending);
          steps.add(new Step(number, sql.substring(0, sql.length() - 1), new ArrayList<>()));
          pending.clear();
        }
      }
    }
    if (!pending.isEmpty()) abort(file + ": the last statement lacks its ';'");
    for (Case c : cases) {
      if (c.steps().isEmpty()) abort(file + ": case " + c.name() + " has no statements");
    }
    return cases;
  }

  public static boolean run(SparkSession session, Case c, Map<String, String> vars) {
    for (Step step : c.steps()) {
      String sql = expand(step.sql(), vars);
      List<String> expected = step.expected().stream().map(e -> expand(e, vars)).toList();
      String first = expected.isEmpty() ? "" : expected.get(0);
      boolean wantsError = first.equals("error") || first.startsWith("error:");
      List<String> actual;
      boolean ok;
      try {
        actual = session.sql(sql).collectAsList().stream().map(r -> fields(r, "|")).toList();
        if (actual.isEmpty()) actual = List.of("(no rows)");
        ok = !wantsError && (expected.isEmpty() || expected.equals(actual));
      } catch (Exception | AssertionError | LinkageError e) {
        List<String> chain = new ArrayList<>();
        for (Throwable t = e; t != null && chain.size() < 20; t = t.getCause()) {
          chain.add("error: " + t);
        }
        String text = first.replaceFirst("^error:?", "").strip().toLowerCase(Locale.ROOT);
        ok = wantsError && chain.stream().anyMatch(m -> m.toLowerCase(Locale.ROOT).contains(text));
        actual = chain.stream().flatMap(m -> m.lines().filter(l -> !l.isBlank()).limit(3)).toList();
      }
      if (!ok) {
        System.out.println("FAIL " + c.name() + " (" + c.file() + ":" + step.line() + ")");
        print("statement", sql.lines().toList());
        print("expected", expected.isEmpty() ? List.of("(success)") : expected);
        print("actual", actual);
        return false;
      }
    }
    return true;
  }

  static String expand(String text, Map<String, String> vars) {
    for (var entry : vars.entrySet()) text = text.replace(entry.getKey(), entry.getValue());
    return text;
  }

  public static String fields(Row row, String separator) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> show(row.get(i)))
        .collect(Collectors.joining(separator));
  }

  static String show(Object value) {
    if (value == null) return "NULL";
    if (value instanceof Row row) return "{" + fields(row, ",") + "}";
    if (value instanceof byte[] b) return "0x" + HexFormat.of().withUpperCase().formatHex(b);
    if (value instanceof BigDecimal d) return d.toPlainString();
    if (value instanceof Instant t) return show(LocalDateTime.ofInstant(t, ZoneOffset.UTC));
    if (value instanceof LocalDateTime t) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(t).replace('T', ' ');
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map).entrySet().stream()
          .map(e -> show(e.getKey()) + ":" + show(e.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (value instanceof scala.collection.Seq<?> seq) {
      return CollectionConverters.asJava(seq).stream()
          .map(RunCases::show)
          .collect(Collectors.joining(",", "[", "]"));
    }
    return value.toString();
  }

  static void print(String title, List<String> lines) {
    System.out.println("  " + title + ":");
    lines.stream().limit(40).forEach(line -> System.out.println("    " + line));
    if (lines.size() > 40) System.out.println("    ... " + (lines.size() - 40) + " more");
  }

  static void abort(String message) {
    System.err.println(message);
    System.exit(2);
  }
}
