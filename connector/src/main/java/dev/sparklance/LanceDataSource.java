package dev.sparklance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Use;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsCatalogOptions;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.ClusterByTransform;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** {@code format("lance")}. */
public final class LanceDataSource
    implements DataSourceRegister, SupportsCatalogOptions, RelationProvider, StreamSinkProvider {
  public static final String NAME = "lance";

  /** Marks a metastore entry whose table is not to be created when Spark first asks for it. */
  public static final String CREATED_BY_CATALOG = "created_by_lance_catalog";

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public String extractCatalog(CaseInsensitiveStringMap options) {
    SparkRelease.requireSupported();
    SQLConf.get()
        .setConfString(
            "spark.sql.catalog." + LoadedTable.PATH_CATALOG, PathCatalog.class.getName());
    return LoadedTable.PATH_CATALOG;
  }

  @Override
  public Identifier extractIdentifier(CaseInsensitiveStringMap options) {
    TableRef table = table(options);
    return PathIdentifiers.of(table, table.naming(() -> Options.of(options.asCaseSensitiveMap())));
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    // A metastore's entry comes with Spark's notes on it, which are no options.
    Map<String, String> given =
        options.containsKey(CREATED_BY_CATALOG) ? Map.of() : options.asCaseSensitiveMap();
    return LanceTable.of(Snapshot.latest(table(options)), given, Map.of()).schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitions, Map<String, String> properties) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(properties);

    if (!options.containsKey("path")) {
      return DeclaredTables.withoutPath(schema);
    }
    TableRef table = table(options);
    return options.containsKey(CREATED_BY_CATALOG) && Snapshot.findLatest(table).isEmpty()
        ? DeclaredTables.missing(table, schema)
        : DeclaredTables.open(table, schema, partitions, properties);
  }

  /** Checks all that it can before the stream starts, and before a missing table is created. */
  @Override
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> parameters,
      Seq<String> partitionColumns,
      OutputMode mode) {
    // Spark's map shows its keys in lower case, which would change those of metadata.*.
    Map<String, String> options =
        CollectionConverters.asJava(CaseInsensitiveMap$.MODULE$.apply(parameters).originalMap());
    TableRef table = table(new CaseInsensitiveStringMap(options));
    List<Transform> partitions = new ArrayList<>();
    Scala.list(partitionColumns)
        .forEach(name -> partitions.add(Expressions.identity(QuotingUtils.quoteIdentifier(name))));
    Optional.ofNullable(options.get(DataSourceUtils.CLUSTERING_COLUMNS_KEY()))
        .ifPresent(
            json ->
                partitions.add(
                    new ClusterByTransform(
                        Scala.seq(
                            Scala.list(DataSourceUtils.decodePartitioningColumns(json)).stream()
                                .map(Expressions::column)
                                .toList()))));
    table.check(
        () -> {
          WriteOptions.refusePastVersion(Options.of(options));
          Use.WRITE_STREAM.check(options);
        });
    return new UnstartedSink(table, partitions.toArray(Transform[]::new), options);
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  /**
   * Spark comes here for a table that it found it cannot read: there is none at the path, or it has
   * its name from a catalog that takes it for plain files.
   */
  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> parameters) {
    SparkRelease.requireSupported();
    TableRef table = table(new CaseInsensitiveStringMap(CollectionConverters.asJava(parameters)));
    throw Snapshot.findLatest(table).isPresent() && !sessionCatalog().equals("builtin")
        ? Refusal.unsupported(table, foreignCatalog(table.location().toString()))
        : TableDirectory.notATable(table);
  }

  /** Why a table has no name in the {@code spark_catalog} of Delta or Iceberg, and what to do. */
  public static String foreignCatalog(String path) {
    return "spark_catalog is %s, which cannot hold Lance tables. Name the table as lance.`%s`, or in a LanceCatalog."
        .formatted(sessionCatalog(), path);
  }

  private static String sessionCatalog() {
    return SQLConf.get().getConfString("spark.sql.catalog.spark_catalog");
  }

  private static TableRef table(CaseInsensitiveStringMap options) {
    SparkRelease.requireSupported();
    if (!options.containsKey("path") || options.containsKey("paths")) {
      throw Refusal.invalidLocation(
          "format(\"lance\") needs exactly one path, as in load(path) or save(path).");
    }
    TableRef table = TableRef.atPath(options.get("path"), StorageOptions.of(options));
    return options.containsKey(Settings.BRANCH.key())
        ? new Refs(Snapshot.latest(table)).branch(options.get(Settings.BRANCH.key()))
        : table;
  }
}
