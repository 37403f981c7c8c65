package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.LanceFilter;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.ColumnSource;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DecimalType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Asks scalar indexes where a filter's rows are, so that no task is started for the other places.
 */
public final class IndexLookup {
  /** With more matches than one row in this many, most tasks have work. */
  private static final int ROWS_PER_MATCH = 10;

  /** The bounds on how many matches the driver goes through. */
  private static final int FEW_MATCHES = 10_000;

  private static final int MAX_MATCHES = 2_000_000;
  private static final int BATCH_ROWS = 1 << 16;

  private static final Set<String> ANSWERED =
      Set.of("=", "<=>", "IN", "<", "<=", ">", ">=", "STARTS_WITH", "IS_NULL");

  private IndexLookup() {}

  /** The splits of a read, without those in which the indexes find nothing for these predicates. */
  public static List<Split> plan(ReadSpec spec, List<Predicate> predicates) {
    Snapshot snapshot = spec.snapshot();
    if (predicates.isEmpty()
        || !spec.options().get(Settings.USE_INDEX)
        || !snapshot.capabilities().canFilter()
        || snapshot.indexes().isEmpty()) {
      return new SplitPlanner(spec).planAll();
    }
    FilterTranslator translator = new FilterTranslator(snapshot, spec.options());
    List<LanceFilter> filters = new ArrayList<>();
    Set<Integer> covered = new TreeSet<>(snapshot.fragmentsById().keySet());
    for (Predicate predicate : predicates) {
      Optional<IndexEntry> index = indexFor(snapshot, predicate);
      if (index.isPresent() && translator.isOrdered(index.get().column())) {
        translator.translate(predicate).ifPresent(filters::add);
        covered.retainAll(index.get().fragmentIds());
      }
    }
    Optional<Map<Integer, RoaringBitmap>> matches =
        filters.isEmpty() || covered.isEmpty()
            ? Optional.empty()
            : offsets(snapshot, covered, LanceFilter.allOf(filters));
    if (matches.isEmpty()) {
      return new SplitPlanner(spec).planAll();
    }
    List<DataFragment> fragments =
        snapshot.fragments().stream()
            .filter(
                fragment ->
                    !covered.contains(fragment.id())
                        || hasMatch(matches.get(), fragment.id(), 0, fragment.storedRows()))
            .toList();
    return new SplitPlanner(spec)
        .planFragments(fragments).stream()
            .map(
                split ->
                    split.slices().stream()
                        .filter(
                            slice ->
                                !covered.contains(slice.fragment().id())
                                    || hasMatch(
                                        matches.get(),
                                        slice.fragment().id(),
                                        slice.from(),
                                        slice.to()))
                        .toList())
            .filter(slices -> !slices.isEmpty())
            .map(Split::new)
            .toList();
  }

  private static boolean hasMatch(
      Map<Integer, RoaringBitmap> matches, int fragment, long from, long to) {
    RoaringBitmap offsets = matches.get(fragment);
    return offsets != null && offsets.intersects(from, to);
  }

  static Optional<IndexEntry> indexFor(Snapshot snapshot, Predicate predicate) {
    Expression[] operands = predicate.children();
    // Lance uses no index for a decimal.
    if (!ANSWERED.contains(predicate.name())
        || predicate.references().length != 1
        || Arrays.stream(operands)
            .anyMatch(
                operand ->
                    operand instanceof Literal<?> literal
                        && literal.dataType() instanceof DecimalType)) {
      return Optional.empty();
    }
    List<String> column = List.of(predicate.references()[0].fieldNames());
    return IndexEntry.all(snapshot).stream()
        .filter(
            index ->
                index.column().equals(column)
                    && index.segments().stream()
                        .anyMatch(segment -> segment.type().matches("btree|bitmap"))
                    && !StaleEntries.areIn(index))
        .findFirst();
  }

  /** The offsets of the matches in each fragment, unless they are too many. */
  private static Optional<Map<Integer, RoaringBitmap>> offsets(
      Snapshot snapshot, Set<Integer> fragments, LanceFilter filter) {
    long most = Math.max(FEW_MATCHES, Math.min(MAX_MATCHES, snapshot.countRows() / ROWS_PER_MATCH));
    ScanRequest request =
        new ScanRequest(
            List.of(ColumnSource.ROW_ADDRESS),
            Optional.of(List.copyOf(fragments)),
            Optional.of(filter.sql()),
            List.of(),
            0,
            OptionalLong.of(most + 1),
            new ScanRequest.Tuning(BATCH_ROWS, true));
    Map<Integer, RoaringBitmap> offsets = new HashMap<>();
    long found = 0;
    try (Batches batches = Batches.scan(snapshot, request)) {
      while (batches.next()) {
        UInt8Vector addresses = (UInt8Vector) batches.vector(ColumnSource.ROW_ADDRESS);
        for (int row = 0; row < batches.rows(); row++) {
          long address = addresses.get(row);
          offsets
              .computeIfAbsent(DataFragment.idOf(address), id -> new RoaringBitmap())
              .add((int) address);
        }
        found += batches.rows();
      }
    }
    return found > most ? Optional.empty() : Optional.of(offsets);
  }
}
