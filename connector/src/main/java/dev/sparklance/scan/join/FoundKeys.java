package dev.sparklance.scan.join;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.KeySet;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The values that a column has in the rows of a read.
 *
 * @param rows how many rows have one
 * @param listed all of them, if they are few: strings, or the longs of other values
 */
public record FoundKeys(long rows, KeySet.Handle set, @Nullable List<Object> listed) {
  /** A test that each of them passes, for a column that a join compares with this one. */
  Filter testOf(FilterColumn column) {
    if (listed == null) {
      return new Filter.Among(column, set);
    }
    List<Object> values =
        listed.stream().flatMap(key -> valueOf(key, column.type()).stream()).toList();
    return values.isEmpty() ? Filter.none() : Filter.In.of(column, values, false);
  }

  /** Nothing for a number that a narrower type cannot hold. */
  private static Optional<Object> valueOf(Object key, DataType type) {
    if (!(key instanceof Long number)) {
      return Optional.of(key);
    }
    Number narrowed = KeySet.valueOf(number, type);

    return narrowed.longValue() == number ? Optional.of(narrowed) : Optional.empty();
  }
}
