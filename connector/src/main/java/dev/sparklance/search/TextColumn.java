package dev.sparklance.search;

import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.TextMatching;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.engine.index.TextScratch;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The column that a text search reads.
 *
 * @param passing reads the column and the row id, for the rows that pass Lance's filter
 * @param index says how words are split
 */
record TextColumn(ReadSpec passing, IndexDefinition index, RowFilter filter)
    implements Serializable {
  private static final long BYTES_PER_SCRATCH_INDEX = 32 << 20;
  private static final int BYTES_PER_ROW = 64;

  /** Reads the column and the row id, whatever the filter. */
  ReadSpec all() {
    return ReadSpec.of(passing.snapshot(), passing.columns(), passing.options());
  }

  TextQuery query(String text, TextMatching matching) {
    return TextQuery.of(passing.snapshot().table(), index, text, matching);
  }

  /** Tells which rows pass the filter, among those of the fragments that a split touches. */
  LongPredicate allowedIn(Split split) {
    if (filter.rowIds() != null || filter.pushed().keepsAll()) {
      return filter::allows;
    }
    Roaring64NavigableMap rowIds = new Roaring64NavigableMap();
    SplitReader.forEachRow(
        passing.selecting(new StructType().add(passing.columns().apply(1))),
        Split.ofSlices(FragmentSlice.widened(split.slices())),
        row -> rowIds.addLong(row.getLong(0)));
    return rowId -> rowIds.contains(rowId) && filter.allows(rowId);
  }

  /** Looks for a query in the rows of {@link #all} that {@code reading} visits. */
  List<TextScratch.Found> find(TextQuery query, Consumer<Consumer<InternalRow>> reading) {
    List<TextScratch.Found> found = new ArrayList<>();
    List<byte[]> texts = new ArrayList<>();
    List<Long> rowIds = new ArrayList<>();
    AtomicLong held = new AtomicLong();
    Runnable search =
        () -> {
          if (!texts.isEmpty()) {
            found.add(
                new TextScratch(passing.snapshot().table(), index, texts, rowIds).find(query));
          }
          texts.clear();
          rowIds.clear();
          held.set(0);
        };
    reading.accept(
        row -> {
          if (!row.isNullAt(0)) {
            byte[] text = row.getUTF8String(0).makeValid().copy().getBytes();
            texts.add(text);
            rowIds.add(row.getLong(1));
            if (held.addAndGet((long) text.length + BYTES_PER_ROW) >= BYTES_PER_SCRATCH_INDEX) {
              search.run();
            }
          }
        });
    search.run();
    return found;
  }
}
