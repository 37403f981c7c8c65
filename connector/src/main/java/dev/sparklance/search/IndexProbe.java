package dev.sparklance.search;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.engine.index.VectorIndexShape;
import dev.sparklance.engine.index.VectorScan;
import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Settings;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A search of the rows that a vector index covers, which checks its own answer.
 *
 * <p>An index misses a row by ranking it too late, or by not reaching its partition or its node of
 * a graph. So the search takes more candidates until their true distances bear out the ranking, and
 * goes further until the last widening has found nothing nearer.
 *
 * @param rows the number that the index covers
 * @param nprobes the user's number of partitions, which is not checked
 * @param refineFactor the user's number of candidates for each row, which is not checked
 */
public record IndexProbe(
    String name,
    VectorScan scan,
    Encoding encoding,
    boolean graph,
    int partitions,
    long rows,
    @Nullable Integer nprobes,
    @Nullable Integer refineFactor)
    implements Serializable {
  static final int WIDENING = 3;

  private static final int LEAST_PARTITIONS = 21;

  /** The more partitions there are, the smaller the share of them that holds the nearest rows. */
  private static final double PARTITIONS_PER_ROOT = 2.5;

  private static final int MANY_PARTITIONS = 256;
  private static final int ALL_PARTITIONS = Integer.MAX_VALUE;
  private static final int LEAST_BREADTH = 33;
  private static final int FIRST_WITHIN_DISTANCE = 20;

  /** Fetching one candidate costs about as much as scanning this many rows. */
  private static final int ROWS_PER_CANDIDATE = 16;

  private static final int FEW_CANDIDATES = 1000;
  private static final int MAX_CANDIDATES = 100_000;

  static IndexProbe of(IndexEntry index, VectorField field, ExactSearch exact) {
    Options options = exact.vectors().options();
    return new IndexProbe(
        index.name(),
        VectorScan.of(index, field, exact.filter().pushed(), options.get(Settings.USE_INDEX)),
        Encoding.of(index, field, exact.metric()),
        index.definition().type().contains("hnsw"),
        VectorIndexShape.of(index).partitions(),
        DataFragment.liveRows(index.covered()),
        options.find(SearchSettings.NPROBES).orElse(null),
        options.find(SearchSettings.REFINE_FACTOR).orElse(null));
  }

  /** Whether lance-core 7 ranks rows through this index at all. */
  static boolean canUse(IndexEntry index, VectorField field, RowFilter filter) {
    String type = index.definition().type();

    // These keep their old row addresses after a compaction that put off its remapping.
    boolean oldAddresses = type.matches(".*_(pq|rq)") && awaitsRemapping(index);
    return field.floatBits() > 0
        && !index.definition().misranks()
        && !oldAddresses
        && !(type.endsWith("_rq") && masksRows(index, filter))
        && !VectorIndexShape.of(index).misread();
  }

  /** The wanted rows and maybe a few more, or nothing if only an exact search can be trusted. */
  Optional<List<SearchHit>> find(float[][] query, Wanted wanted, ExactSearch exact) {
    long most = Math.min(wanted.k(), rows);
    // An index knows no distance limit, so it is asked for more rows until one lies beyond it.
    long k = wanted.hasDistance() ? Math.min(most, FIRST_WITHIN_DISTANCE) : most;
    for (; ; k = Math.min(most, k * WIDENING * WIDENING)) {
      Optional<List<SearchHit>> found = nearest(query, (int) k, exact);
      if (found.isEmpty()
          || k == most
          || found.get().get((int) k - 1).value() > wanted.maxDistance()) {
        return found;
      }
    }
  }

  private Optional<List<SearchHit>> nearest(float[][] query, int k, ExactSearch exact) {
    Candidates found = new Candidates(scan, exact, query, k);
    long candidates =
        refineFactor == null
            ? (long) found.checked() * encoding.surplus()
            : Math.max(found.checked(), (long) k * refineFactor);
    long affordable =
        refineFactor == null ? Math.max(FEW_CANDIDATES, rows / ROWS_PER_CANDIDATE) : MAX_CANDIDATES;
    long spare = rowsPerAllowed(exact.filter().rowIds());
    int reach = nprobes == null && !graph && partitions >= MANY_PARTITIONS ? 0 : 1;
    while (candidates <= affordable && candidates * spare <= MAX_CANDIDATES) {
      int asked = (int) (candidates * spare);
      VectorScan.Effort effort = effort(asked, reach);
      List<List<SearchHit>> rankings = found.ask(effort);
      found.measure(rankings);
      // Lance may name few rows of a multivector column though the partitions hold more.
      boolean exhausted = scan.field().multi() ? asked >= rows : rankings.get(0).size() < asked;
      boolean everywhere = effort.partitions() == ALL_PARTITIONS;
      if (!exhausted && !isRankedWell(rankings, found)) {
        candidates *= WIDENING;
      } else if (found.hasWanted()
          && (nprobes != null
              || (everywhere && !graph)
              || gainsNothing(effort(asked, reach == 0 ? -2 : reach - 1), effort, found))) {
        return Optional.of(found.nearest());
      } else if (everywhere && (exhausted || effort.breadth() > affordable * WIDENING)) {
        break;
      } else {
        reach++;
      }
    }
    return Optional.empty();
  }

  private boolean isRankedWell(List<List<SearchHit>> rankings, Candidates found) {
    return found.hasWanted() && (refineFactor != null || encoding.holdsNearest(rankings, found));
  }

  /** Further partitions prove nothing if they are nearly empty. */
  private boolean gainsNothing(VectorScan.Effort narrow, VectorScan.Effort wide, Candidates found) {
    return found.hasNearestIn(found.ask(narrow))
        && (graph || found.compared(wide) >= found.compared(narrow) * (WIDENING / 2.0));
  }

  /**
   * A search at some reach is compared with that of one less, from 1 on. Among many partitions it
   * first tries 0, which must do no better than a ninth of it, as it does in a clear cluster.
   */
  private VectorScan.Effort effort(int asked, int reach) {
    double growth = Math.pow(WIDENING, reach);
    double first =
        nprobes != null
            ? nprobes
            : Math.max(LEAST_PARTITIONS, PARTITIONS_PER_ROOT * Math.sqrt(partitions));
    int probed = (int) Math.ceil(first * growth / WIDENING);
    // Half of the partitions, with the check that they need, cost nearly as much as all.
    boolean all = probed >= (nprobes == null ? partitions / 2.0 : partitions);
    return new VectorScan.Effort(
        asked,
        all ? ALL_PARTITIONS : probed,
        graph
            ? (int) Math.min(MAX_CANDIDATES * 10.0, Math.max(LEAST_BREADTH, asked) * growth)
            : asked);
  }

  /** Lance does not know the part of a filter that Spark applies, so more rows are asked for. */
  private long rowsPerAllowed(@Nullable Roaring64NavigableMap allowed) {
    return allowed == null ? 1 : 1 + rows / Math.max(1, allowed.getLongCardinality());
  }

  /** lance-core 7 then takes RQ codes one by one, and gives many rows the code of another. */
  private static boolean masksRows(IndexEntry index, RowFilter filter) {
    return !filter.pushed().keepsAll()
        || index.covered().size() < index.fragmentIds().size()
        || index.covered().stream()
            .anyMatch(fragment -> fragment.liveRows() < fragment.storedRows());
  }

  private static boolean awaitsRemapping(IndexEntry index) {
    return index.snapshot().indexes().stream()
        .filter(other -> other.name().equals("__lance_frag_reuse"))
        .anyMatch(
            moves -> index.segments().stream().anyMatch(each -> each.builtOn() <= moves.builtOn()));
  }
}
