package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A search for the nearest vectors: through the index as far as it goes, and exactly beyond it.
 *
 * @param uncovered the rows that the index lacks
 * @param all all rows, for when there is no index or its answer cannot be trusted
 */
public record VectorSearch(
    VectorField field, ExactSearch exact, @Nullable IndexProbe probe, Rows uncovered, Rows all)
    implements Serializable {
  /** One thread compares this many numbers sooner than Spark starts a job. */
  private static final long FEW_NUMBERS = 1 << 21;

  /** Rows to search exactly, and whether they are too few for a job. */
  public record Rows(List<Split> splits, boolean few) implements Serializable {}

  public static VectorSearch of(TableState table, RowFilter filter) {
    Snapshot snapshot = table.snapshot();
    boolean hasVectors =
        snapshot.schema().fields().stream().anyMatch(field -> VectorField.of(field).isPresent());
    // A plain list is picked only to say how it can be made a vector.
    Field column =
        SearchedColumn.of(
            table,
            SearchSettings.COLUMN,
            "vector",
            field ->
                hasVectors
                    ? VectorField.of(field).isPresent()
                    : QueryVectors.accepts(SparkTypes.of(table.options()).type(field)),
            IndexEntry::isVector);
    VectorField field = VectorField.require(snapshot.table(), column);
    Optional<IndexEntry> entry = SearchedColumn.index(snapshot, column, IndexEntry::isVector);
    Metric metric = metric(table, column, field, entry);
    // An MLlib vector is read as the plain array that is stored.
    Field plain =
        Fields.transform(
            column, each -> Fields.withMetadata(each, keys -> keys.remove(Fields.SPARK_TYPE)));
    ExactSearch exact = new ExactSearch(filter.read(table, plain), metric, filter);
    ScanPlanner planner = new ScanPlanner(exact.vectors());
    Rows all = new Rows(planner.planAll(), false);
    Optional<IndexEntry> index =
        suitedIndex(exact, field).filter(each -> IndexProbe.canUse(each, field, filter));
    if (index.isEmpty()) {
      return new VectorSearch(field, exact, null, all, all);
    }

    List<DataFragment> uncovered = index.get().uncovered();
    boolean few =
        !field.multi() && DataFragment.liveRows(uncovered) * field.dimension() <= FEW_NUMBERS;
    return new VectorSearch(
        field,
        exact,
        IndexProbe.of(index.get(), field, exact),
        new Rows(uncovered.isEmpty() ? List.of() : planner.planFragments(uncovered), few),
        all);
  }

  /** The column's index, if the search may use it and it has the search's metric. */
  public static Optional<IndexEntry> suitedIndex(ExactSearch exact, VectorField field) {
    Snapshot snapshot = exact.vectors().snapshot();
    return SearchedColumn.index(
            snapshot,
            snapshot.schema().find(List.of(field.name())).orElseThrow(),
            IndexEntry::isVector)
        .filter(
            index ->
                !exact.vectors().options().get(SearchSettings.EXACT)
                    && SearchedColumn.isUsable(index)
                    && index.definition().metric().equals(exact.metric().toString()));
  }

  private static Metric metric(
      TableState table, Field column, VectorField field, Optional<IndexEntry> index) {
    String name =
        table
            .options()
            .find(SearchSettings.METRIC)
            .or(() -> index.map(entry -> entry.definition().metric()))
            .orElse(field.defaultMetric());
    Metric metric = Metric.valueOf(name.toUpperCase(Locale.ROOT));
    if (metric == Metric.HAMMING && !VectorField.holdsBytes(column)) {
      throw Refusal.invalidArgument(
          table.snapshot().table(),
          "the metric 'hamming' compares the bits of uint8 vectors, but column '%s' is %s. Give l2, cosine or dot."
              .formatted(field.name(), LanceTypeNames.describe(column)));
    }
    return metric;
  }

  /** The query as {@link #find} wants it. lance-core would answer a bad one with every row. */
  public float[][] check(float[][] query) {
    if (query.length == 0 || (query.length > 1 && !field.multi())) {
      throw refusal(
          "holds %d vectors. Give one%s"
              .formatted(query.length, field.multi() ? " or more" : ", or use knn_join for many"));
    }
    return Arrays.stream(query).map(this::check).toArray(float[][]::new);
  }

  public List<SearchHit> find(float[][] query, Wanted wanted, SearchLocation location) {
    Optional<List<SearchHit>> indexed =
        probe == null ? Optional.empty() : probe.find(query, wanted, exact);
    BestHits best = BestHits.nearest(wanted);
    indexed.ifPresent(hits -> hits.forEach(best::add));
    Rows rest = indexed.isPresent() ? uncovered : all;
    ExactSearch shipped = exact;
    (rest.few() ? SearchLocation.IN_THIS_THREAD : location)
        .run(rest.splits(), split -> shipped.in(split, query, wanted), best);
    return best.toList();
  }

  public void requireDimension(int dimension) {
    if (dimension != field.dimension()) {
      throw refusal(
          "has dimension %d, but the column has %d. Embed the query with the model that filled the column"
              .formatted(dimension, field.dimension()));
    }
  }

  @Override
  public String toString() {
    return describe(Optional.ofNullable(probe).map(IndexProbe::name));
  }

  public String describe(Optional<String> index) {
    return "%s of %s %s"
        .formatted(
            exact.metric(), field.name(), index.map("through index "::concat).orElse("exactly"));
  }

  private float[] check(float[] vector) {
    requireDimension(vector.length);

    double squares = 0;
    for (int i = 0; i < vector.length; i++) {
      if (!Float.isFinite(vector[i])) {
        throw refusal(
            "holds %s at position %d. Give finite numbers"
                .formatted(Float.isNaN(vector[i]) ? "NaN or NULL" : vector[i], i));
      }
      if (exact.metric() == Metric.HAMMING && vector[i] != ((int) vector[i] & 0xff)) {
        throw refusal(
            "holds %s at position %d, but the metric is hamming. Give whole numbers from 0 to 255"
                .formatted(vector[i], i));
      }
      squares += (double) vector[i] * vector[i];
    }
    if (exact.metric() != Metric.COSINE) {
      return vector;
    }
    if (squares == 0) {
      throw refusal("is all zeros, which has no cosine distance. Give another vector or metric");
    }
    float[] unit = new float[vector.length];
    for (int i = 0; i < unit.length; i++) {
      unit[i] = (float) (vector[i] / Math.sqrt(squares));
    }
    return unit;
  }

  private Refusal refusal(String why) {
    return Refusal.invalidArgument(
        exact.vectors().snapshot().table(),
        "the query vector for column '%s' %s.".formatted(field.name(), why));
  }
}
