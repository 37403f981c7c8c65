package dev.sparklance.search;

import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.TableSource;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.TableSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Turns a read whose options ask for a search into one. */
public final class SearchReads {
  private record Result(String name, DataType dataType, String comment) implements MetadataColumn {}

  private SearchReads() {}

  /** The table to load for a path, if these options ask for a search. */
  public static Optional<Table> table(TableSource source, Map<String, String> options) {
    CaseInsensitiveStringMap given = new CaseInsensitiveStringMap(options);
    if (SearchSettings.ALL.stream().noneMatch(setting -> given.containsKey(setting.key()))) {
      return Optional.empty();
    }
    return SearchKind.of(source.state(options)).map(kind -> new SearchTable(source, kind, Map::of));
  }

  /** The scan of a table loaded by name, if its options ask for a search. */
  public static Optional<ScanBuilder> scan(TableState state) {
    return SearchKind.of(state).map(kind -> new SearchScanBuilder(state, kind));
  }

  /** The hidden columns that such a scan can fill. */
  public static List<MetadataColumn> metadataColumns(TableSchema schema) {
    return Arrays.stream(SearchKind.values())
        .filter(
            kind ->
                schema.fields().stream()
                    .noneMatch(field -> field.getName().equalsIgnoreCase(kind.resultColumn())))
        .<MetadataColumn>map(
            kind ->
                new Result(
                    kind.resultColumn(),
                    DataTypes.FloatType,
                    "The row's result in a %s search".formatted(kind)))
        .toList();
  }
}
