package dev.sparklance.filter;

import dev.sparklance.error.Refusal;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.StructType;

/**
 * What each row of a write must meet.
 *
 * @param broken holds for a row that does not
 * @param shown the columns whose values the error shows
 * @param problem completes the sentence "a row with these values ..."
 */
public record RowRequirement(RowCondition broken, StructType shown, String problem)
    implements Serializable {
  private static final int MOST_SHOWN_CHARACTERS = 120;

  /** A check for one thread, of rows with the columns that the conditions were made for. */
  public static Consumer<InternalRow> compile(
      List<RowRequirement> all, Refusal.Subject table, StructType rows) {
    return all.stream()
        .map(each -> each.compile(table, rows))
        .reduce(Consumer::andThen)
        .orElse(row -> {});
  }

  private Consumer<InternalRow> compile(Refusal.Subject table, StructType rows) {
    Predicate<InternalRow> breaks = broken.compile();
    return row -> {
      if (breaks.test(row)) {
        throw Refusal.invalidValue(table, "a row with %s %s".formatted(values(row, rows), problem));
      }
    };
  }

  private String values(InternalRow row, StructType rows) {
    return Arrays.stream(shown.fields())
        .map(
            field ->
                field.name()
                    + " = "
                    + StringUtils.abbreviate(
                        new Literal(
                                row.get(rows.fieldIndex(field.name()), field.dataType()),
                                field.dataType())
                            .toString(),
                        MOST_SHOWN_CHARACTERS))
        .collect(Collectors.joining(", "));
  }
}
