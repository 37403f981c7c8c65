package dev.sparklance.scan.plan;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.JsonLookup;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.Operator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Asks indexes for the places that cannot hold a row of a read, so that no task is started for
 * them.
 */
public final class FragmentPruner {
  private static final int BATCH_ROWS = 1 << 16;
  private static final List<String> ADDRESS = List.of(ColumnNames.ROW_ADDRESS);

  private final ReadSpec spec;

  /** For each fragment that the indexes have answered for, the offsets that they found in it. */
  private final Map<Integer, RoaringBitmap> matches;

  FragmentPruner(ReadSpec spec, List<DataFragment> fragments) {
    this.spec = spec;
    matches = askIndexes(spec, fragments);
  }

  boolean mayMatch(DataFragment fragment) {
    return mayMatch(fragment.id(), 0, fragment.storedRows());
  }

  boolean mayMatch(FragmentSlice slice) {
    if (slice.isWhole() || !matches.containsKey(slice.fragment().id())) {
      return true;
    }
    FragmentSlice offsets = slice.stored(spec.snapshot());
    return mayMatch(slice.fragment().id(), offsets.from(), offsets.to());
  }

  /** The index that finds the rows which pass one part of a read's filter. */
  public static Optional<IndexEntry> indexFor(ReadSpec spec, Filter part) {
    if (!spec.options().get(Settings.USE_INDEX)) {
      return Optional.empty();
    }
    Set<String> types = typesAnswering(part);
    return IndexEntry.all(spec.snapshot()).stream()
        .filter(
            index ->
                index.segments().stream().anyMatch(segment -> types.contains(segment.type()))
                    && part.columns().allMatch(column -> index.column().equals(column.path()))
                    && !StaleEntries.areIn(index))
        .findFirst()
        .or(() -> JsonLookup.indexFor(spec.snapshot(), part));
  }

  private static Set<String> typesAnswering(Filter part) {
    if (part instanceof Filter.HasAny items && !items.negated()) {
      return Set.of("label_list");
    } else if (part instanceof Filter.TextMatch text
        && text.kind() == Filter.TextMatch.Kind.CONTAINS) {
      return !text.negated() && Filter.TextMatch.hasTrigram(text.text().toString())
          ? Set.of("ngram")
          : Set.of();
    }
    return part instanceof Filter.Leaf test && isAnswered(test)
        ? Set.of("btree", "bitmap")
        : Set.of();
  }

  /** Lance uses no index for a decimal, nor for the way in which we compare floats. */
  private static boolean isAnswered(Filter.Leaf test) {
    DataType type = test.column().type();
    return !(type instanceof DecimalType || type instanceof FloatType || type instanceof DoubleType)
        && ((test instanceof Filter.Comparison comparison
                && comparison.operator() != Operator.NOT_EQUAL)
            || (test instanceof Filter.In list && !list.negated())
            || (test instanceof Filter.IsNull isNull && !isNull.negated())
            || (test instanceof Filter.TextMatch text
                && text.kind() == Filter.TextMatch.Kind.STARTS_WITH
                && !text.negated()));
  }

  private boolean mayMatch(int fragment, long from, long to) {
    RoaringBitmap offsets = matches.get(fragment);
    return offsets == null || offsets.intersects(from, to);
  }

  private static Map<Integer, RoaringBitmap> askIndexes(
      ReadSpec spec, List<DataFragment> fragments) {
    List<Filter> answered = new ArrayList<>();
    List<IndexEntry> indexes = new ArrayList<>();
    for (Filter part : spec.filter().conjuncts()) {
      indexFor(spec, part)
          .ifPresent(
              index -> {
                answered.add(part);
                indexes.add(index);
              });
    }
    if (indexes.isEmpty()) {
      return Map.of();
    }
    Set<Integer> covered =
        fragments.stream().map(DataFragment::id).collect(Collectors.toCollection(TreeSet::new));
    indexes.forEach(index -> covered.retainAll(index.fragmentIds()));
    return covered.isEmpty() ? Map.of() : offsets(spec, covered, Filter.allOf(answered));
  }

  /** The offsets of the matches in each of these fragments, or no answer if they are too many. */
  private static Map<Integer, RoaringBitmap> offsets(
      ReadSpec spec, Set<Integer> fragments, Filter filter) {
    long most =
        Math.max(
            spec.costs().fewIndexMatches(),
            Math.min(
                CostModel.MOST_INDEX_MATCHES,
                spec.snapshot().countRows() / CostModel.ROWS_PER_INDEX_MATCH));
    ScanRequest request =
        ScanRequest.of(List.of(ADDRESS), Optional.of(List.copyOf(fragments)), BATCH_ROWS)
            .where(filter, true)
            .limitedTo(OptionalLong.of(most + 1));
    Map<Integer, RoaringBitmap> offsets =
        fragments.stream().collect(Collectors.toMap(id -> id, id -> new RoaringBitmap()));
    long found = 0;
    try (Batches batches = Batches.scan(spec.snapshot(), request)) {
      while (batches.next()) {
        UInt8Vector addresses = (UInt8Vector) batches.vector(ADDRESS);
        for (int row = 0; row < batches.rows(); row++) {
          long address = addresses.get(row);
          Objects.requireNonNull(offsets.get(DataFragment.idOf(address))).add((int) address);
        }
        found += batches.rows();
      }
    }
    return found > most ? Map.of() : offsets;
  }
}
