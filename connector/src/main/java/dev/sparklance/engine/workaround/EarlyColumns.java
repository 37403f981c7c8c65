package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * In a filtered scan, lance-core 7 fetches strings and decimals match by match, at up to three
 * times the cost of scanning them. It scans only the columns that its filter names, and has no
 * option for more.
 */
public final class EarlyColumns {
  private EarlyColumns() {}

  /** A filter that keeps every row, and names those of these columns that Lance would fetch. */
  public static Filter naming(Snapshot snapshot, List<List<String>> paths) {
    Set<Integer> indexed =
        snapshot.indexes().stream()
            .flatMap(index -> index.fieldIds().stream())
            .collect(Collectors.toSet());
    return Filter.allOf(
        paths.stream()
            .flatMap(
                path ->
                    snapshot
                        .schema()
                        .find(path)
                        .filter(
                            field -> isFetchedLate(field) && !indexed.contains(Fields.id(field)))
                        .map(
                            field ->
                                alwaysTrue(
                                    new FilterColumn(
                                        Fields.id(field),
                                        path,
                                        SparkTypes.PLAIN.type(field),
                                        false)))
                        .stream())
            .toList());
  }

  private static Filter alwaysTrue(FilterColumn column) {
    return Filter.anyOf(List.of(new Filter.IsNull(column, false), new Filter.IsNull(column, true)));
  }

  private static boolean isFetchedLate(Field field) {
    ArrowType type = field.getType();
    return field.getDictionary() == null
        && !Fields.isJson(field)
        && (type instanceof ArrowType.Utf8
            || type instanceof ArrowType.Binary
            || type instanceof ArrowType.Decimal);
  }
}
