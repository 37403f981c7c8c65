package dev.sparklance.examples;

import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads a file, a directory or a glob, in the format that the file names say. */
final class InputFiles {
  private static final Pattern EXTENSION =
      Pattern.compile("\\.(parquet|csv|tsv|json|jsonl|ndjson)(?:\\.(?:gz|bz2))?$");

  private InputFiles() {}

  static Dataset<Row> read(SparkSession spark, String path) throws IOException {
    DataFrameReader reader = strict(spark);
    Dataset<Row> rows =
        switch (extension(spark, path)) {
          case "parquet" -> reader.parquet(path);
          case "csv" -> CsvFiles.read(spark, path, ',');
          case "tsv" -> CsvFiles.read(spark, path, '\t');
          default -> reader.option("multiLine", !isJsonLines(spark, path)).json(path);
        };
    if (rows.schema().isEmpty()) {
      throw new IOException(path + " has no columns.");
    }
    return rows;
  }

  /** Malformed records stop the job; by default Spark would turn them into NULLs. */
  static DataFrameReader strict(SparkSession spark) {
    return spark.read().option("mode", "FAILFAST");
  }

  private static String extension(SparkSession spark, String path) throws IOException {
    // Spark's own listing follows globs and partitions, and skips files such as _SUCCESS.
    return Arrays.stream(spark.read().text(path).inputFiles())
        .map(file -> EXTENSION.matcher(file.toLowerCase(Locale.ROOT)))
        .filter(Matcher::find)
        .map(match -> match.group(1))
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "Found no .parquet, .csv, .tsv, .json, .jsonl or .ndjson data at "
                        + path
                        + "."));
  }

  /** Whether the first line is a whole JSON value, rather than the start of a document. */
  private static boolean isJsonLines(SparkSession spark, String path) {
    Dataset<Row> firstLine = spark.read().text(path).where("trim(value) != ''").limit(1);
    return firstLine.where("get_json_object(value, '$') IS NULL").isEmpty();
  }
}
