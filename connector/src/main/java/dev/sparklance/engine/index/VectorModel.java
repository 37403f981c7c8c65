package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.workaround.GraphParams;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.RQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.index.vector.VectorTrainer;
import org.slf4j.LoggerFactory;

/**
 * What all segments of a vector index share. Other clients merge segments without encoding their
 * vectors anew, so rows that are added later must be given the same model.
 */
public final class VectorModel implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * A plain partition is compared whole, so small ones save work. A graph is slow only to build.
   */
  private static final int ROWS_PER_PARTITION = 512;

  private static final int ROWS_PER_GRAPH = 1 << 20;
  private static final int SAMPLES_PER_CENTROID = 256;

  /** Up to this many, lance-core trains as {@link KMeans} does. */
  private static final int MOST_FLAT_PARTITIONS = 256;

  private static final long MAX_SAMPLE_BYTES = 256L << 20;

  /** A build must see a rare outlier, whereas a refresh should cost as little as its new rows. */
  private static final int TRIED_BY_BUILD = 32_768;

  private static final int TRIED_BY_REFRESH = 2048;

  private final float[] centroids;
  private final float[] codebook;
  private final int dimension;

  private VectorModel(float[] centroids, float[] codebook, int dimension) {
    this.centroids = centroids;
    this.codebook = codebook;
    this.dimension = dimension;
  }

  /**
   * The index that is to be built for one that was asked for, with all its sizes. Refuses a table
   * with too few vectors.
   */
  public static IndexDefinition settle(
      Snapshot snapshot, IndexDefinition asked, VectorField field) {
    IndexDefinition index = asked;
    if (losesNeighbours(snapshot, asked, field, TRIED_BY_BUILD)) {
      index = new IndexDefinition(asked.name(), "ivf_flat", asked.column(), asked.options());
      LoggerFactory.getLogger(VectorModel.class)
          .warn(
              "Index {} of {} is built as ivf_flat, since {} cannot rank these vectors by {}",
              asked.name(),
              snapshot.table(),
              asked.type(),
              asked.metric());
    }
    int codes = codes(index);
    int partitions =
        index.number(IndexDefinition.PARTITIONS, defaultPartitions(index, snapshot.countRows()));
    int vectors =
        new VectorSample(snapshot, field, index.metric())
            .draw(Math.max(partitions, codes), 0, snapshot.countRows())
            .size();
    if (!index.options().containsKey(IndexDefinition.PARTITIONS)) {
      // Most rows may be NULL.
      partitions = Math.min(partitions, Math.max(1, vectors));
    }
    if (vectors < Math.max(partitions, codes)) {
      throw Refusal.invalidValue(
          snapshot.table(),
          "column '%s' has %d vectors, too few rows to train the %s index '%s' on: it needs %d. Add rows%s, or search without an index, which is exact."
              .formatted(
                  field.name(),
                  vectors,
                  index.type(),
                  index.name(),
                  Math.max(partitions, codes),
                  vectors == 0
                      ? ""
                      : codes > partitions ? ", use ivf_flat" : ", lower num_partitions"));
    }
    index = index.with(IndexDefinition.PARTITIONS, partitions);
    return hasCodebook(index)
        ? index.with(
            IndexDefinition.SUB_VECTORS,
            quantizer(index, field.dimension()).build().getNumSubVectors())
        : index;
  }

  /** Whether tasks can share a model. lance-core takes one only as float32, and none for RQ. */
  public static boolean isShared(IndexDefinition index, VectorField field) {
    return field.floatBits() == Float.SIZE && !index.type().equals("ivf_rq");
  }

  /** Trains an index that is {@link #settle}d on a sample of the table. */
  public static VectorModel train(Snapshot snapshot, IndexDefinition index, VectorField field) {
    int partitions = index.number(IndexDefinition.PARTITIONS, 1);
    int needed = Math.max(partitions, codes(index));
    long useful =
        Math.max(
            (long) codes(index) * SAMPLES_PER_CENTROID,
            (long) partitions
                * (trainsItself(index) ? KMeans.SAMPLES_PER_CENTROID : SAMPLES_PER_CENTROID));
    long affordable = Math.min(useful, MAX_SAMPLE_BYTES / Float.BYTES / field.dimension());
    List<float[]> sample =
        new VectorSample(snapshot, field, index.metric())
            .draw((int) Math.max(needed, affordable), 0, snapshot.countRows());
    IvfBuildParams ivf = new IvfBuildParams.Builder().setNumPartitions(partitions).build();
    return snapshot.table().call("train an index of", () -> train(sample, index, ivf));
  }

  /** The model of an index that exists, or nothing if it cannot be had or no longer suits. */
  public static Optional<VectorModel> of(IndexEntry index, VectorField field) {
    IndexDefinition definition = index.definition();
    if (!isShared(definition, field)
        || losesNeighbours(index.snapshot(), definition, field, TRIED_BY_REFRESH)) {
      return Optional.empty();
    }
    Optional<float[]> codebook =
        hasCodebook(definition)
            ? IndexFiles.readNumbers(
                index.snapshot().table(), index.segments().get(0), IndexFiles.CODEBOOK)
            : Optional.of(new float[0]);
    return codebook.flatMap(
        codes ->
            VectorPartitions.of(index, field.dimension())
                .filter(
                    partitions ->
                        partitions.segments().stream().allMatch(segment -> segment.first() == 0))
                .map(
                    partitions ->
                        new VectorModel(partitions.centroids(), codes, field.dimension())));
  }

  /** What lance-core needs to train a {@link #settle}d index itself. */
  static VectorIndexParams untrained(IndexDefinition index, VectorField field) {
    return params(
        index,
        new IvfBuildParams.Builder().setNumPartitions(index.number(IndexDefinition.PARTITIONS, 1)),
        quantizer(index, field.dimension()));
  }

  public static int defaultPartitions(IndexDefinition index, long rows) {
    long bySize = rows / (index.type().contains("hnsw") ? ROWS_PER_GRAPH : ROWS_PER_PARTITION);
    return (int) Math.max(1, Math.min(bySize, (long) Math.sqrt((double) rows)));
  }

  void saveBeside(TableRef table, UUID segment) throws Exception {

    IndexFiles.writeNumbers(table, segment, IndexFiles.CODEBOOK, codebook);
  }

  VectorIndexParams params(IndexDefinition index) {
    return params(
        index,
        new IvfBuildParams.Builder()
            .setNumPartitions(centroids.length / dimension)
            .setCentroids(centroids),
        quantizer(index, dimension).setCodebook(codebook));
  }

  private static VectorIndexParams params(
      IndexDefinition index, IvfBuildParams.Builder ivf, PQBuildParams.Builder quantizer) {
    VectorIndexParams.Builder params =
        new VectorIndexParams.Builder(ivf.build())
            .setDistanceType(VectorField.distanceType(index.metric()));
    if (hasCodebook(index)) {
      params.setPqParams(quantizer.build());
    } else if (index.type().endsWith("_sq")) {
      params.setSqParams(new SQBuildParams.Builder().build());
    } else if (index.type().endsWith("_rq")) {
      // lance-core 7 stores one bit for each number.
      params.setRqParams(new RQBuildParams.Builder().build());
    }
    return index.type().contains("hnsw")
        ? GraphParams.with(params.build(), graph(index))
        : params.build();
  }

  static HnswBuildParams graph(IndexDefinition index) {
    return new HnswBuildParams.Builder()
        .setM(index.number(IndexDefinition.NEIGHBOURS, 20))
        .setEfConstruction(index.number(IndexDefinition.BUILD_BREADTH, 150))
        .build();
  }

  private static VectorModel train(
      List<float[]> sample, IndexDefinition index, IvfBuildParams ivf) {
    int dimension = sample.get(0).length;
    // Lance takes cosine as L2 between unit vectors, which the sample then holds.
    DistanceType metric = index.metric().equals("dot") ? DistanceType.Dot : DistanceType.L2;
    float[] centroids;
    if (trainsItself(index)) {
      centroids = KMeans.train(sample, ivf.getNumPartitions());
    } else {
      try (Dataset vectors = IndexScratch.ofVectors(sample)) {
        centroids = VectorTrainer.trainIvfCentroids(vectors, IndexScratch.COLUMN, ivf, metric);
      }
    }
    if (!hasCodebook(index)) {
      return new VectorModel(centroids, new float[0], dimension);
    }
    // The index encodes what is left after the centroid, and the trainer does not know that.
    if (metric == DistanceType.L2) {
      sample.parallelStream().forEach(vector -> subtractNearest(vector, centroids));
    }
    try (Dataset residuals = IndexScratch.ofVectors(sample)) {
      return new VectorModel(
          centroids,
          VectorTrainer.trainPqCodebook(
              residuals, IndexScratch.COLUMN, quantizer(index, dimension).build()),
          dimension);
    }
  }

  private static boolean losesNeighbours(
      Snapshot snapshot, IndexDefinition index, VectorField field, int sampled) {
    return index.misranks()
        || (index.type().endsWith("_sq")
            && !ByteCodes.suit(snapshot, field, index.metric(), sampled));
  }

  private static int codes(IndexDefinition index) {
    return hasCodebook(index) ? 1 << index.number(IndexDefinition.BITS, 8) : 0;
  }

  private static boolean trainsItself(IndexDefinition index) {
    return index.number(IndexDefinition.PARTITIONS, 1) > MOST_FLAT_PARTITIONS
        && !index.metric().equals("dot")
        && Blas.isAvailable();
  }

  private static void subtractNearest(float[] vector, float[] centroids) {
    int nearest = 0;
    float least = Float.POSITIVE_INFINITY;
    for (int start = 0; start < centroids.length; start += vector.length) {
      float distance = 0;
      for (int i = 0; i < vector.length && distance < least; i++) {
        float difference = vector[i] - centroids[start + i];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = start;
      }
    }
    for (int i = 0; i < vector.length; i++) {
      vector[i] -= centroids[nearest + i];
    }
  }

  private static PQBuildParams.Builder quantizer(IndexDefinition index, int dimension) {
    // Gives each code eight numbers, or as many as divide the dimension, and keeps short vectors
    // whole.
    int width =
        Math.min(
            Integer.lowestOneBit(dimension),
            Math.min(8, Integer.highestOneBit(Math.max(1, dimension / 8))));
    return new PQBuildParams.Builder()
        .setNumBits(index.number(IndexDefinition.BITS, 8))
        .setNumSubVectors(index.number(IndexDefinition.SUB_VECTORS, dimension / width));
  }

  private static boolean hasCodebook(IndexDefinition index) {
    return index.type().endsWith("_pq");
  }
}
