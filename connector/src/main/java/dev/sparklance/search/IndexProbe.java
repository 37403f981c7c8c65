package dev.sparklance.search;

import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.IndexDefinition;
import dev.sparklance.engine.IndexEntry;
import dev.sparklance.engine.SearchHit;
import dev.sparklance.engine.SearchScan;
import dev.sparklance.engine.VectorField;
import dev.sparklance.engine.VectorModel;
import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Settings;
import dev.sparklance.read.Split;
import dev.sparklance.read.SplitPlanner;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A search through a vector index.
 *
 * @param rest the uncovered rows, if they are too many to leave to Lance
 * @param rows the most rows that Lance can return
 */
record IndexProbe(
    String name, SearchScan scan, SearchScan.Effort effort, List<Split> rest, long rows)
    implements Serializable {
  private static final int LEAST_PARTITIONS = 20;

  /** The more partitions there are, the smaller the share of them that holds the nearest rows. */
  private static final int PARTITIONS_PER_ROOT = 4;

  /** Lance compares this many uncovered numbers sooner than Spark starts a job. */
  private static final long FEW_NUMBERS = 1 << 21;

  /** Beyond this many candidates, an index saves nothing over an exact search. */
  private static final int MAX_CANDIDATES = 100_000;

  private static final int ROUNDS = 3;
  private static final int WIDENING = 4;

  static IndexProbe of(IndexEntry index, VectorField field, ExactSearch exact) {
    Options options = exact.vectors().options();
    List<DataFragment> uncovered = index.uncovered();
    boolean leftToLance =
        uncovered.isEmpty()
            || (!field.multi()
                && DataFragment.liveRows(uncovered) * field.dimension() <= FEW_NUMBERS);
    long covered = DataFragment.liveRows(index.covered());
    int partitions =
        Math.max(
            LEAST_PARTITIONS,
            (int) (PARTITIONS_PER_ROOT * Math.sqrt(VectorModel.countPartitions(index, field))));
    return new IndexProbe(
        index.name(),
        new SearchScan(
            index.snapshot(),
            field.name(),
            leftToLance ? null : index.covered().stream().map(DataFragment::id).toList(),
            exact.filter().pushed(),
            options.get(Settings.USE_INDEX)),
        new SearchScan.Effort(
            options.find(SearchSettings.NPROBES).orElse(partitions),
            options
                .find(SearchSettings.REFINE_FACTOR)
                .orElse(refineFactor(index.definition(), exact.filter()))),
        leftToLance ? List.of() : new SplitPlanner(exact.vectors()).planFragments(uncovered),
        covered + (leftToLance ? DataFragment.liveRows(uncovered) : 0));
  }

  /** The k nearest, or nothing if the index does not yield that many. */
  Optional<BestHits> find(float[] query, int k, ExactSearch exact) {
    RowFilter filter = exact.filter();
    long wanted = Math.min(k, rows);
    long asked =
        filter.rowIds() == null
            ? wanted
            : 2 * wanted * Math.max(1, rows / Math.max(1, filter.rowIds().getLongCardinality()));
    // Too few rows in the nearest partitions may pass a filter, or deleted ones take up places.
    SearchScan.Effort tried = effort;
    for (int round = 0;
        round < ROUNDS && asked * Math.max(1, effort.refineFactor()) <= MAX_CANDIDATES;
        round++, asked *= WIDENING) {
      BestHits best = BestHits.lowest(k);
      Consumer<SearchHit> allowed = filter.into(best);
      scan.nearest(
          query,
          (int) asked,
          exact.metric().toString(),
          tried,
          hit -> {
            // Lance gives up on the distance of the last few rows that pass a filter.
            if (Float.isFinite(hit.value())) {
              allowed.accept(hit);
            }
          });
      if (best.toList().size() >= wanted) {
        return Optional.of(best);
      }
      tried = tried.times(WIDENING);
    }
    return Optional.empty();
  }

  /** The coarser the encoding, the more candidates it takes to hold the true nearest. */
  private static int refineFactor(IndexDefinition index, RowFilter filter) {
    if (index.type().endsWith("_flat")) {
      return filter.pushed() == null ? 0 : 1;
    }
    return index.type().endsWith("_sq") ? 2 : 10;
  }
}
