package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.HiddenFileFilter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One format's copy of a source. It need not exist yet. */
record Table(SparkSession spark, Path root, Format format, Source source, String shortName) {

  String name() {
    return format.qualify(shortName);
  }

  /** Runs a statement in which ${table} is this table and ${source} is its data in memory. */
  List<Row> sql(String statement) {
    String text = statement.replace("${table}", name()).replace("${source}", source.view());
    return spark.sql(text).collectAsList();
  }

  boolean exists() {
    return Files.exists(format.directory(root, shortName));
  }

  void create(Map<String, String> extraProperties) {
    Map<String, String> properties = new TreeMap<>(extraProperties);
    if (format == Format.LANCE) {
      properties.putAll(source.lanceTypes());
    }
    String clause =
        properties.entrySet().stream()
            .map(entry -> "'%s' = '%s'".formatted(entry.getKey(), entry.getValue()))
            .collect(joining(", ", "TBLPROPERTIES (", ")"));
    sql(
        "CREATE TABLE ${table} USING %s %s AS SELECT * FROM ${source}"
            .formatted(format.provider(), properties.isEmpty() ? "" : clause));
  }

  void drop() {
    sql("DROP TABLE IF EXISTS ${table}");
  }

  /** Leaves out Hadoop's hidden checksum files, which only a local disk gets. */
  long bytesOnDisk() {
    return FileUtils.listFiles(
            format.directory(root, shortName).toFile(),
            HiddenFileFilter.VISIBLE,
            HiddenFileFilter.VISIBLE)
        .stream()
        .mapToLong(FileUtils::sizeOf)
        .sum();
  }
}
