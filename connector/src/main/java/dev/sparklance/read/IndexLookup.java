package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.IndexEntry;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.LanceFilter;
import dev.sparklance.option.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DecimalType;

/**
 * Asks scalar indexes where a filter's rows are, so that no task is started for the other places.
 */
final class IndexLookup {
  /**
   * With more matches than this, most tasks have work, and asking would be a scan on the driver.
   */
  private static final int MAX_MATCHES = 10_000;

  private static final Set<String> ANSWERED =
      Set.of("=", "<=>", "IN", "<", "<=", ">", ">=", "STARTS_WITH", "IS_NULL");

  private IndexLookup() {}

  /** The splits of a read, without those in which the indexes find nothing for these predicates. */
  static List<Split> plan(ReadSpec spec, List<Predicate> predicates) {
    Snapshot snapshot = spec.snapshot();
    if (predicates.isEmpty()
        || !spec.options().get(Settings.USE_INDEX)
        || !snapshot.canFilter()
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
    Optional<NavigableSet<Long>> matches =
        filters.isEmpty() || covered.isEmpty()
            ? Optional.empty()
            : addresses(snapshot, covered, LanceFilter.allOf(filters));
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

  private static boolean hasMatch(NavigableSet<Long> addresses, int fragment, long from, long to) {
    return !addresses
        .subSet(DataFragment.address(fragment, from), DataFragment.address(fragment, to))
        .isEmpty();
  }

  private static Optional<IndexEntry> indexFor(Snapshot snapshot, Predicate predicate) {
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
                        .anyMatch(segment -> segment.type().matches("btree|bitmap")))
        .findFirst();
  }

  private static Optional<NavigableSet<Long>> addresses(
      Snapshot snapshot, Set<Integer> fragments, LanceFilter filter) {
    ScanRequest request =
        new ScanRequest(
            List.of(ColumnSource.ROW_ADDRESS),
            Optional.of(List.copyOf(fragments)),
            Optional.of(filter.sql()),
            List.of(),
            0,
            OptionalLong.of(MAX_MATCHES + 1),
            new ScanRequest.Tuning(MAX_MATCHES + 1, true));
    NavigableSet<Long> addresses = new TreeSet<>();
    try (Batches batches = Batches.scan(snapshot, request)) {
      while (batches.next()) {
        UInt8Vector found = (UInt8Vector) batches.vector(ColumnSource.ROW_ADDRESS);
        IntStream.range(0, batches.rows()).forEach(row -> addresses.add(found.get(row)));
      }
    }
    return addresses.size() > MAX_MATCHES ? Optional.empty() : Optional.of(addresses);
  }
}
