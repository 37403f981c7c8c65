package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Options;
import dev.sparklance.scan.KnownRows;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.SchemaDrift;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.task.FileRows;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.table.IndexSegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * MIN and MAX of the rows that btree indexes cover. An index's pages only suggest where to look;
 * the value comes from the table's live rows, so a deleted row is never the answer.
 *
 * @param extremes one for each aggregate
 */
public record IndexExtremes(List<Extreme> extremes) {

  private static final int BATCH_ROWS = 1 << 16;

  /** {@code beyond} holds for this value, and for any unindexed one that would beat it. */
  record Extreme(StructField column, Object value, Predicate beyond, boolean ofAllRows) {}

  /** Nothing, unless indexes answer for every aggregate. */
  public static Optional<IndexExtremes> find(TableState table, Aggregation aggregation) {
    List<Extreme> found = new ArrayList<>();
    for (AggregateFunc function : aggregation.aggregateExpressions()) {
      if (!(function instanceof Min || function instanceof Max)
          || !(function.children()[0] instanceof NamedReference column)
          || find(table, column, function instanceof Min).map(found::add).isEmpty()) {
        return Optional.empty();
      }
    }
    return Optional.of(new IndexExtremes(found)).filter(unused -> !found.isEmpty());
  }

  public boolean areFinal() {
    return extremes.stream().allMatch(Extreme::ofAllRows);
  }

  /** One column for each aggregate, so a column may repeat. */
  public StructType columns() {
    return new StructType(extremes.stream().map(Extreme::column).toArray(StructField[]::new));
  }

  /** The answer, if it is final. */
  public Scan toScan(Snapshot snapshot) {
    return new KnownRows(
        columns(),
        new InternalRow[] {new GenericInternalRow(extremes.stream().map(Extreme::value).toArray())},
        "Lance version %d, MIN and MAX from indexes".formatted(snapshot.version()));
  }

  /** Keeps the rows that may hold an answer. */
  public Predicate candidates() {
    return extremes.stream()
        .map(Extreme::beyond)
        .reduce(org.apache.spark.sql.connector.expressions.filter.Or::new)
        .orElseThrow();
  }

  private static Optional<Extreme> find(TableState table, NamedReference reference, boolean least) {
    Snapshot snapshot = table.snapshot();
    List<String> path = List.of(reference.fieldNames());
    Optional<IndexEntry> index =
        IndexEntry.all(snapshot).stream()
            .filter(each -> each.column().equals(path) && !each.covered().isEmpty())
            .filter(
                each ->
                    each.segments().stream().allMatch(segment -> segment.type().equals("btree")))
            .findFirst();
    FilterTranslator translator = new FilterTranslator(snapshot.metadata(), table.options());
    if (index.isEmpty()
        || path.size() > 1
        || !path.get(0).matches("\\w+")
        || !translator.isOrdered(path)) {
      return Optional.empty();
    }
    StructField column = table.columns().apply(path.get(0));
    SchemaDrift.requireReadable(snapshot, new StructType().add(column), table.options());
    Function<Object, Predicate> beyond =
        value ->
            new Predicate(
                least ? "<=" : ">=",
                new Expression[] {reference, new LiteralValue<>(value, column.dataType())});
    Split covered = Split.of(index.get().covered());
    ReadSpec first =
        ReadSpec.of(snapshot, new StructType().add(column), table.options())
            .first(1, List.of(new ScanRequest.Ordering(column.name(), least, false)));
    return bounds(index.get(), column.dataType(), least, table.options()).stream()
        .flatMap(bound -> translator.translate(beyond.apply(bound)).stream())
        .map(found -> value(first.where(found.filter()), covered))
        .filter(Optional::isPresent)
        .map(Optional::get)
        .findFirst()
        .map(
            value ->
                new Extreme(column, value, beyond.apply(value), index.get().uncovered().isEmpty()));
  }

  /** The outermost ends of the index's pages, as far in as few pages lie beyond them. */
  private static List<Object> bounds(
      IndexEntry index, DataType type, boolean least, Options options) {
    // Lance uses no index for a decimal.
    if (type instanceof DecimalType) {
      return List.of();
    }
    Comparator<Object> ascending = TypeUtils.getInterpretedOrdering(type);
    Comparator<Object> order = least ? ascending : ascending.reversed();
    ReadSpec ends =
        ReadSpec.of(index.snapshot(), new StructType().add("min", type).add("max", type), options);
    List<Object> values = new ArrayList<>();
    try {
      for (IndexSegment segment : index.segments()) {
        FileRows.forEach(
            ends,
            "_indices/%s/page_lookup.lance".formatted(segment.id()),
            BATCH_ROWS,
            page ->
                IntStream.range(0, 2)
                    .filter(end -> !page.isNullAt(end))
                    .forEach(end -> values.add(InternalRow.copyValue(page.get(end, type)))));
      }
    } catch (RuntimeException e) {
      // A clone's index lies in another table, and a deleted row may hold what Spark cannot read.
      LoggerFactory.getLogger(IndexExtremes.class).debug("Cannot use index {}", index.name(), e);
      return List.of();
    }
    values.sort(order);
    int few = Math.min(values.size(), 2 * CostModel.MOST_EXTREME_PAGES);
    return values.subList(0, few).stream()
        .filter(value -> few == values.size() || order.compare(value, values.get(few)) < 0)
        .toList();
  }

  private static Optional<Object> value(ReadSpec spec, Split split) {
    List<Object> values = new ArrayList<>();
    SplitReader.forEachRow(
        spec,
        split,
        row ->
            values.add(InternalRow.copyValue(row.get(0, spec.columns().fields()[0].dataType()))));
    Comparator<Object> ascending =
        TypeUtils.getInterpretedOrdering(spec.columns().fields()[0].dataType());
    return values.stream().min(spec.order().get(0).ascending() ? ascending : ascending.reversed());
  }
}
