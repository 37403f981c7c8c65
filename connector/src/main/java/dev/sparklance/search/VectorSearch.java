package dev.sparklance.search;

import dev.sparklance.engine.IndexEntry;
import dev.sparklance.engine.SearchHit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.VectorField;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.read.Split;
import dev.sparklance.read.SplitPlanner;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.SparkTypes;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A search for the nearest vectors: through the index as far as it goes, and exactly beyond it.
 *
 * @param splits all rows, for when there is no index or it yields too few
 */
record VectorSearch(
    VectorField field, ExactSearch exact, @Nullable IndexProbe probe, List<Split> splits)
    implements Serializable {
  /** A multivector's best rows need not be the best for any one query vector. */
  private static final int MULTIVECTOR_CANDIDATES = 4;

  static VectorSearch of(TableState table, RowFilter filter) {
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
    Optional<IndexEntry> index = SearchedColumn.index(snapshot, column, IndexEntry::isVector);
    Optional<String> indexMetric =
        index.map(entry -> entry.definition().metric()).filter(name -> !name.equals("hamming"));
    String metric =
        table
            .options()
            .find(SearchSettings.METRIC)
            .or(() -> indexMetric)
            .orElse(field.defaultMetric());
    ExactSearch exact =
        new ExactSearch(
            filter.read(table, column), Metric.valueOf(metric.toUpperCase(Locale.ROOT)), filter);
    boolean indexed =
        !table.options().get(SearchSettings.EXACT)
            && indexMetric.equals(Optional.of(metric))
            && field.floatBits() > 0;
    return new VectorSearch(
        field,
        exact,
        index
            .filter(entry -> indexed && SearchedColumn.isUsable(entry))
            .map(entry -> IndexProbe.of(entry, field, exact))
            .orElse(null),
        new SplitPlanner(exact.vectors()).planAll());
  }

  /** The query as {@link #find} wants it. lance-core would answer a bad one with every row. */
  float[][] check(float[][] query) {
    if (query.length == 0 || (query.length > 1 && !field.multi())) {
      throw refusal(
          "holds %d vectors. Give one%s"
              .formatted(query.length, field.multi() ? " or more" : ", or use knn_join for many"));
    }
    return Arrays.stream(query).map(this::check).toArray(float[][]::new);
  }

  List<SearchHit> find(float[][] query, int k, Spread spread) {
    Optional<BestHits> indexed = probe == null ? Optional.empty() : throughIndex(probe, query, k);
    BestHits best = indexed.orElseGet(() -> BestHits.lowest(k));
    ExactSearch shipped = exact;
    spread.run(
        probe != null && indexed.isPresent() ? probe.rest() : splits,
        split -> shipped.in(split, query, k),
        best);
    return best.toList();
  }

  @Override
  public String toString() {
    return "%s of %s %s"
        .formatted(
            exact.metric(),
            field.name(),
            probe == null ? "exactly" : "through index " + probe.name());
  }

  private Optional<BestHits> throughIndex(IndexProbe index, float[][] query, int k) {
    if (!field.multi()) {
      return index.find(query[0], k, exact);
    }
    // lance-core takes one query vector, so each names candidates, which are then measured whole.
    Set<Long> candidates = new TreeSet<>();
    for (float[] vector : query) {
      Optional<BestHits> near =
          index.find(
              vector, (int) Math.min(index.rows(), (long) k * MULTIVECTOR_CANDIDATES), exact);
      if (near.isEmpty()) {
        return near;
      }
      near.get().toList().forEach(hit -> candidates.add(hit.rowId()));
    }
    BestHits best = BestHits.lowest(k);
    exact.among(List.copyOf(candidates), query, best);
    return Optional.of(best);
  }

  private float[] check(float[] vector) {
    if (vector.length != field.dimension()) {
      throw refusal(
          "has dimension %d, but the column has %d. Embed the query with the model that filled the column"
              .formatted(vector.length, field.dimension()));
    }
    double squares = 0;
    for (int i = 0; i < vector.length; i++) {
      if (!Float.isFinite(vector[i])) {
        throw refusal(
            "holds %s at position %d. Give finite numbers"
                .formatted(Float.isNaN(vector[i]) ? "NaN or NULL" : vector[i], i));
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

  private IllegalArgumentException refusal(String why) {
    return exact
        .vectors()
        .snapshot()
        .table()
        .refusal("the query vector for column '%s' %s.".formatted(field.name(), why));
  }
}
