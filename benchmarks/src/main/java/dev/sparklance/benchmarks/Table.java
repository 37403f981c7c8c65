package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.sparklance.benchmarks.floor.MemoryCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;

/**
 * One format's copy of a source. It need not exist yet.
 *
 * @param root the directory, or the bucket, that holds all tables
 * @param prefix goes before the names of the table and its source
 * @param isView whether queries find it as a temporary view, and not in a catalog
 */
record Table(
    SparkSession spark,
    String root,
    Format format,
    Source source,
    String shortName,
    String prefix,
    boolean isView) {
  Table(SparkSession spark, String root, Format format, Source source, String shortName) {
    this(spark, root, format, source, shortName, "", false);
  }

  String name() {
    return isView ? shortName : prefix + format.namespace() + "." + shortName;
  }

  /** Has queries find the tables beside this one by their short names. */
  void useNamespace() {
    String[] parts = (prefix + format.namespace()).split("\\.", -1);
    CatalogManager catalogs = spark.sessionState().catalogManager();
    catalogs.setCurrentCatalog(parts[0]);
    catalogs.setCurrentNamespace(Arrays.copyOfRange(parts, 1, parts.length));
  }

  String location() {
    return format.directory(root, shortName);
  }

  /** This table and its source, as {@link MemoryCatalog} serves them. */
  Table inMemory() {
    return new Table(spark, root, format, source, shortName, MemoryCatalog.NAME + ".", false);
  }

  Table asView() {
    return new Table(spark, root, format, source, shortName, prefix, true);
  }

  /** A statement in which ${table} is this table and ${source} is its data in memory. */
  Dataset<Row> frame(String statement) {
    return spark.sql(
        statement.replace("${table}", name()).replace("${source}", prefix + source.view()));
  }

  List<Row> sql(String statement) {
    return frame(statement).collectAsList();
  }

  boolean exists() {
    return spark.catalog().tableExists(name() + source.parts().get(0));
  }

  void create(Map<String, String> extraProperties) {
    Map<String, String> properties = new TreeMap<>(extraProperties);
    if (format == Format.LANCE) {
      properties.putAll(source.lanceProperties());
    }
    String clause =
        properties.entrySet().stream()
            .map(entry -> "'%s' = '%s'".formatted(entry.getKey(), entry.getValue()))
            .collect(joining(", ", "TBLPROPERTIES (", ")"));
    for (String part : source.parts()) {
      sql(
          "CREATE TABLE ${table}%s USING %s %s %s AS SELECT * FROM ${source}%s %s"
              .formatted(
                  part,
                  format.provider(),
                  source.layout(format, part),
                  properties.isEmpty() ? "" : clause,
                  part,
                  source.distribution(part)));
    }
  }

  /** On S3Proxy, a drop can leave something behind, and Spark then creates no table there. */
  void drop() {
    for (String part : source.parts()) {
      sql("DROP TABLE IF EXISTS ${table}" + part);
      try {
        store().delete(directory(part), true);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Hadoop leaves out its hidden checksum files, which only a local disk gets. */
  long bytesOnDisk() throws IOException {
    long bytes = 0;
    for (String part : source.parts()) {
      bytes += store().getContentSummary(directory(part)).getLength();
    }
    return bytes;
  }

  private Path directory(String part) {
    return new Path(format.directory(root, shortName + part));
  }

  private FileSystem store() throws IOException {
    return new Path(root).getFileSystem(spark.sparkContext().hadoopConfiguration());
  }
}
