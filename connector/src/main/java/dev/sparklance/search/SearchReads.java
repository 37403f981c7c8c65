package dev.sparklance.search;

import dev.sparklance.read.TableSource;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.ScanBuilder;

/** Turns a read whose options ask for a search into one. */
public final class SearchReads {
  private SearchReads() {}

  /** The table to load for a path, if these options ask for a search. */
  public static Optional<Table> table(TableSource source, Map<String, String> options) {
    return Optional.empty();
  }

  /** The scan of a table loaded by name, if its options ask for a search. */
  public static Optional<ScanBuilder> scan(TableState state) {
    return Optional.empty();
  }

  /** The hidden columns that such a scan can fill. */
  public static List<MetadataColumn> metadataColumns(TableSchema schema) {
    return List.of();
  }
}
