package dev.sparklance.filter.sql;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.unsafe.types.UTF8String;

/** Spells a filter in Lance's SQL, so that Lance keeps the rows that Spark would. */
public final class LanceSql {
  /** Beyond these, lance-core's parser gives up or its planner outlasts the scan. */
  public static final int MAX_DEPTH = 20;

  private static final int MAX_TERMS = 20_000;

  /**
   * The most parts of a filter that are joined without parentheses, which would add to each part's
   * depth.
   */
  private static final int MOST_CHAINED = 128;

  private final TableSchema schema;
  private final Map<FilterColumn, ColumnSql> columns = new HashMap<>();

  private LanceSql(TableSchema schema) {
    this.schema = schema;
  }

  /** The filter's fields are found by id, so it outlives a rename. */
  public static String render(Filter filter, TableSchema schema) {
    List<SqlText> parts = filter.conjuncts().stream().map(new LanceSql(schema)::text).toList();
    return parts.isEmpty()
        ? "true"
        : ListUtils.partition(parts, 1 + parts.size() / MOST_CHAINED).stream()
            .map(some -> SqlText.allOf(some).sql())
            .collect(Collectors.joining(" AND "));
  }

  /** Whether lance-core can parse and plan a filter in reasonable time. */
  public static boolean fits(Filter filter, TableSchema schema) {
    SqlText text = new LanceSql(schema).text(filter);
    return text.terms() <= MAX_TERMS && text.depth() <= MAX_DEPTH;
  }

  /** Whether Lance finds such items in an array as Spark does. */
  public static boolean takesItems(Field item) {
    ArrowType type = item.getType();
    return item.getDictionary() == null
        && !item.getMetadata().containsKey(Fields.SPARK_TYPE)
        && (type instanceof ArrowType.Utf8
            || type instanceof ArrowType.LargeUtf8
            || (type instanceof ArrowType.Int whole && whole.getIsSigned()));
  }

  private SqlText text(Filter filter) {
    if (filter instanceof Filter.And all) {
      return SqlText.allOf(all.conjuncts().stream().map(this::text).toList());
    } else if (filter instanceof Filter.Or any) {
      return SqlText.anyOf(any.choices().stream().map(this::text).toList());
    } else if (filter instanceof Filter.IsNull test) {
      return ColumnSql.isNull(name(test.column()), test.negated());
    } else if (filter instanceof Filter.Comparison test) {
      return column(test.column()).compare(test.operator(), test.literal());
    } else if (filter instanceof Filter.In test) {
      SqlText list = column(test.column()).in(test.literals(), test.negated());
      // lance-core 7 fetches the rows of a bare list of addresses, and takes them for stable ids.
      return test.column().isStored()
          ? list
          : new SqlText("(%s IS TRUE)".formatted(list.sql()), list.terms(), list.depth() + 1);
    } else if (filter instanceof Filter.HasAny test) {
      return hasAny(test);
    } else if (filter instanceof Filter.OnJson test) {
      return new JsonSql(name(test.column()), test.path()).of(test.value());
    } else if (filter instanceof Filter.TextMatch test) {
      return new StringColumnSql(name(test.column()))
          .search(test.kind(), test.text().toString(), test.negated());
    }
    Filter.ColumnComparison test = (Filter.ColumnComparison) filter;
    return column(test.left()).is(test.operator(), name(test.right()));
  }

  /** Without the cast, Lance would widen the array to the number's type, and use no index. */
  private SqlText hasAny(Filter.HasAny test) {
    String type = ((ArrayType) test.column().type()).elementType().sql();
    SqlText any =
        SqlText.anyOf(
            test.items().stream()
                .map(
                    item ->
                        item instanceof UTF8String
                            ? StringColumnSql.literal(item.toString())
                            : "CAST('%s' AS %s)".formatted(item, type))
                .map(item -> SqlText.of("array_has(%s, %s)".formatted(name(test.column()), item)))
                .toList());
    return test.negated()
        ? new SqlText("NOT coalesce(%s, false)".formatted(any.sql()), any.terms(), any.depth() + 1)
        : any;
  }

  private ColumnSql column(FilterColumn column) {
    return columns.computeIfAbsent(
        column,
        unused ->
            column.isStored()
                ? ColumnSql.of(name(column), schema.find(path(column)).orElseThrow(), column)
                    .orElseThrow()
                : new PlainColumnSql(name(column), Object::toString));
  }

  private String name(FilterColumn column) {
    return column.isStored() ? ColumnNames.quote(path(column)) : column.path().get(0);
  }

  private List<String> path(FilterColumn column) {
    boolean unmoved =
        schema
            .find(column.path())
            .filter(field -> Fields.id(field) == column.fieldId())
            .isPresent();
    return unmoved ? column.path() : schema.pathOf(column.fieldId()).orElseThrow();
  }
}
