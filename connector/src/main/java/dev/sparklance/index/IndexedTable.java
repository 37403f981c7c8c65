package dev.sparklance.index;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.scan.TableSource;
import dev.sparklance.table.ColumnNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.sql.catalyst.analysis.IndexAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchIndexException;
import org.apache.spark.sql.connector.catalog.index.SupportsIndex;
import org.apache.spark.sql.connector.catalog.index.TableIndex;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;

/** The part of a Lance table that CREATE INDEX and DROP INDEX talk to. */
public interface IndexedTable extends TableSource, SupportsIndex {

  @Override
  default void createIndex(
      String name,
      NamedReference[] columns,
      Map<NamedReference, Map<String, String>> columnOptions,
      Map<String, String> options)
      throws IndexAlreadyExistsException {
    Map<String, String> all = new HashMap<>(options);
    columnOptions.values().forEach(all::putAll);
    IndexStatements.create(writableState(Map.of()), name, columns, all);
  }

  @Override
  default void dropIndex(String name) throws NoSuchIndexException {
    IndexStatements.drop(writableState(Map.of()), name);
  }

  @Override
  default boolean indexExists(String name) {
    return IndexEntry.named(state(Map.of()).snapshot(), name).isPresent();
  }

  @Override
  default TableIndex[] listIndexes() {
    return IndexEntry.all(state(Map.of()).snapshot()).stream()
        .map(IndexEntry::definition)
        .map(
            index -> {
              Properties options = new Properties();
              index.options().forEach((key, value) -> options.setProperty(key, value.toString()));
              NamedReference[] columns = {Expressions.column(ColumnNames.quote(index.column()))};
              return new TableIndex(index.name(), index.type(), columns, Map.of(), options);
            })
        .toArray(TableIndex[]::new);
  }
}
