package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.ColumnDecoder;
import dev.sparklance.engine.decode.FragmentDecoder;
import dev.sparklance.engine.decode.Selection;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StringType;

/** Turns a {@link Filter} into tests of decoded columns. */
final class RowTests {
  /** What testing a string costs, where a number costs 1. */
  private static final int STRING_COST = 4;

  private final FragmentDecoder decoder;

  RowTests(FragmentDecoder decoder) {
    this.decoder = decoder;
  }

  static boolean canTest(Filter filter) {
    if (filter instanceof Filter.And all) {
      return all.conjuncts().stream().allMatch(RowTests::canTest);
    }
    return filter instanceof Filter.Or any
        ? any.choices().stream().allMatch(RowTests::canTest)
        : !(filter instanceof Filter.Inside);
  }

  RowTest of(Filter filter) {
    if (filter instanceof Filter.And all) {
      return allOf(all.conjuncts());
    } else if (filter instanceof Filter.Or any) {
      return anyOf(any.choices().stream().map(this::of).toList());
    } else if (filter instanceof Filter.IsNull test) {
      return isNull(column(test.column()), test.negated());
    } else if (filter instanceof Filter.ColumnComparison test) {
      return NumberTests.compare(test, column(test.left()), column(test.right()));
    }
    FilterColumn tested = filter.columns().findFirst().orElseThrow();
    return isString(tested)
        ? new StringTest(filter, column(tested))
        : NumberTests.of(filter, tested.type(), column(tested));
  }

  /** Spark adds IS NOT NULL beside most tests, which drop NULLs anyway. */
  private RowTest allOf(List<Filter> parts) {
    Set<FilterColumn> neverNull =
        parts.stream()
            .filter(part -> !(part instanceof Filter.IsNull || part instanceof Filter.Or))
            .flatMap(Filter::columns)
            .collect(Collectors.toSet());
    return new AllOf(
        parts.stream()
            .filter(
                part ->
                    !(part instanceof Filter.IsNull test
                        && test.negated()
                        && neverNull.contains(test.column())))
            .map(
                part ->
                    new AllOf.Part(
                        of(part),
                        part.columns()
                            .mapToInt(column -> isString(column) ? STRING_COST : 1)
                            .sum()))
            .toList());
  }

  private static RowTest anyOf(List<RowTest> choices) {
    return rows -> {
      Selection failed = rows;
      for (int i = 0; i < choices.size() && !failed.isEmpty(); i++) {
        failed = failed.without(choices.get(i).keep(failed));
      }
      return failed.isEmpty() ? rows : rows.without(failed);
    };
  }

  private static RowTest isNull(ColumnDecoder column, boolean negated) {
    return rows -> {
      Selection present =
          column.mayHoldNulls()
              ? new Verdicts(rows).all().unlessNull(column.read(rows)).kept()
              : rows;
      return negated ? present : rows.without(present);
    };
  }

  private ColumnDecoder column(FilterColumn column) {
    return decoder.column(column.fieldId());
  }

  private static boolean isString(FilterColumn column) {
    return column.type() instanceof StringType || column.type() instanceof BinaryType;
  }
}
