package dev.sparklance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.TableRef;
import dev.sparklance.option.Options;
import dev.sparklance.option.StorageOptions;
import dev.sparklance.write.TableRequest;
import java.util.Map;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsCatalogOptions;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/** {@code format("lance")}. */
public final class LanceDataSource
    implements DataSourceRegister, SupportsCatalogOptions, RelationProvider {
  public static final String NAME = "lance";

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public String extractCatalog(CaseInsensitiveStringMap options) {
    SQLConf.get()
        .setConfString("spark.sql.catalog." + PathCatalog.NAME, PathCatalog.class.getName());
    return PathCatalog.NAME;
  }

  @Override
  public Identifier extractIdentifier(CaseInsensitiveStringMap options) {
    TableRef table = table(options);
    return PathIdentifiers.of(table, table.naming(() -> Options.of(options.asCaseSensitiveMap())));
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return LanceTable.of(Snapshot.latest(table(options)), options.asCaseSensitiveMap(), Map.of())
        .schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitions, Map<String, String> properties) {
    TableRef table = table(new CaseInsensitiveStringMap(properties));
    TableRequest.refusePartitioning(table, partitions);
    return PathCatalog.load(table, properties);
  }

  /** Spark comes here for a table that it found it cannot read: there is none at the path. */
  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> parameters) {
    throw TableDirectory.notATable(
        table(new CaseInsensitiveStringMap(CollectionConverters.asJava(parameters))));
  }

  private static TableRef table(CaseInsensitiveStringMap options) {
    if (!options.containsKey("path") || options.containsKey("paths")) {
      throw new IllegalArgumentException(
          "format(\"lance\") needs exactly one path, as in load(path) or save(path).");
    }
    return TableRef.atPath(options.get("path"), StorageOptions.of(options));
  }
}
