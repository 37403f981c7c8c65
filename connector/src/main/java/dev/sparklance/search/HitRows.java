package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.SchemaDrift;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Makes rows of hits.
 *
 * @param stored those of the columns that a hit does not hold itself
 */
public record HitRows(StructType columns, ReadSpec stored) implements Serializable {

  public static HitRows of(TableState table, StructType columns, SearchKind kind) {
    StructType stored =
        new StructType(
            Arrays.stream(columns.fields())
                .filter(
                    field ->
                        !field.name().equals(kind.resultColumn())
                            && !field.name().equals(ColumnNames.ROW_ID))
                .toArray(StructField[]::new));
    MetadataColumns.refuseSearchResults(table.snapshot(), stored);
    SchemaDrift.requireReadable(table.snapshot(), stored, table.options());
    return new HitRows(columns, ReadSpec.of(table.snapshot(), stored, table.options()));
  }

  /** The bytes of a whole stored row, which errs towards not broadcasting. */
  long estimateWidth() {
    Snapshot snapshot = stored.snapshot();
    long onDisk =
        snapshot.capabilities().listsFragments()
            ? snapshot.fragments().stream().mapToLong(DataFragment::bytes).sum()
            : 0;
    return columns.defaultSize() + onDisk / Math.max(1, snapshot.countRows());
  }

  /** A function for one thread, whose rows stay valid. */
  Function<List<SearchHit>, List<InternalRow>> fetcher() {
    StructType all =
        stored.columns().add(ColumnNames.ROW_ID, DataTypes.LongType).add("", DataTypes.FloatType);
    List<Expression> wanted = new ArrayList<>();
    for (StructField column : columns.fields()) {
      Option<Object> position = all.getFieldIndex(column.name());
      wanted.add(
          new BoundReference(
              position.isDefined() ? (Integer) position.get() : all.size() - 1,
              column.dataType(),
              true));
    }
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(wanted));
    RowFetcher fetcher = new RowFetcher(stored);
    return hits -> {
      List<InternalRow> rows = new ArrayList<>();
      Consumer<InternalRow> add =
          row -> {
            SearchHit hit = hits.get(rows.size());
            rows.add(
                projection
                    .apply(
                        new JoinedRow(
                            row, new GenericInternalRow(new Object[] {hit.rowId(), hit.value()})))
                    .copy());
          };
      if (stored.columns().isEmpty() || hits.isEmpty()) {
        hits.forEach(hit -> add.accept(InternalRow.empty()));
      } else {
        fetcher.forEachRow(hits.stream().map(SearchHit::rowId).toList(), add);
      }
      return rows;
    };
  }
}
