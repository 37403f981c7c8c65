package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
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
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Makes rows of hits.
 *
 * @param stored those of the columns that a hit does not hold itself
 * @param added those that the search gives values
 */
public record HitRows(StructType columns, ReadSpec stored, List<String> added)
    implements Serializable {
  public static HitRows of(TableState table, StructType columns, SearchKind kind) {
    List<String> added =
        Arrays.stream(columns.fieldNames())
            .filter(
                name ->
                    name.equals(kind.resultColumn())
                        || (kind.otherColumns().contains(name)
                            && table.columns().getFieldIndex(name).isEmpty()))
            .toList();
    StructType stored =
        new StructType(
            Arrays.stream(columns.fields())
                .filter(
                    field ->
                        !added.contains(field.name()) && !field.name().equals(ColumnNames.ROW_ID))
                .toArray(StructField[]::new));

    MetadataColumns.refuseSearchResults(table.snapshot(), stored);
    SchemaDrift.requireReadable(table.snapshot(), stored, table.options());
    return new HitRows(columns, ReadSpec.of(table.snapshot(), stored, table.options()), added);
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
  Function<List<ScoredRow>, List<InternalRow>> fetcher() {
    List<String> all = new ArrayList<>(List.of(stored.columns().fieldNames()));
    all.add(ColumnNames.ROW_ID);
    all.addAll(added);
    List<Expression> wanted =
        Arrays.stream(columns.fields())
            .<Expression>map(
                column -> new BoundReference(all.indexOf(column.name()), column.dataType(), true))
            .toList();

    // A search has too few rows to pay for generated code.
    UnsafeProjection projection = InterpretedUnsafeProjection.createProjection(Scala.seq(wanted));
    RowFetcher fetcher = new RowFetcher(stored);
    return hits -> {
      List<InternalRow> rows = new ArrayList<>();
      Consumer<InternalRow> add =
          row -> {
            ScoredRow hit = hits.get(rows.size());
            rows.add(
                projection
                    .apply(
                        new JoinedRow(
                            row,
                            new GenericInternalRow(
                                ArrayUtils.insert(0, hit.values(), (Object) hit.rowId()))))
                    .copy());
          };
      if (stored.columns().isEmpty() || hits.isEmpty()) {
        hits.forEach(hit -> add.accept(InternalRow.empty()));
      } else {
        fetcher.forEachRow(hits.stream().map(ScoredRow::rowId).toList(), add);
      }
      return rows;
    };
  }
}
