package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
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

  /** Lance's own sizes: a graph is slow only to build, and a plain partition is read whole. */
  private static final int ROWS_PER_PARTITION = 4096;

  private static final int ROWS_PER_GRAPH = 1 << 20;
  private static final int SAMPLES_PER_CENTROID = 256;
  private static final long MAX_SAMPLE_BYTES = 256L << 20;

  /** Lance's statistics spell out the centroids of every segment, which the driver must hold. */
  private static final long MAX_REPORTED_NUMBERS = 2_000_000;

  /** A build must see a rare outlier, whereas a refresh should cost as little as its new rows. */
  private static final int TRIED_BY_BUILD = 32_768;

  private static final int TRIED_BY_REFRESH = 2048;

  private final String type;
  private final float[] centroids;
  private final float[] codebook;
  private final int dimension;

  private VectorModel(String type, float[] centroids, float[] codebook, int dimension) {
    this.type = type;
    this.centroids = centroids;
    this.codebook = codebook;
    this.dimension = dimension;
  }

  /** Trains on a sample of the table, or refuses if it has too few vectors. */
  public static VectorModel train(Snapshot snapshot, IndexDefinition asked, VectorField field) {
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
    return trainAsDefined(snapshot, index, field);
  }

  private static VectorModel trainAsDefined(
      Snapshot snapshot, IndexDefinition index, VectorField field) {
    int codes = hasCodebook(index) ? 1 << index.number(IndexDefinition.BITS, 8) : 0;
    int partitions =
        index.number(IndexDefinition.PARTITIONS, defaultPartitions(index, snapshot.countRows()));
    int needed = Math.max(partitions, codes);
    long affordable =
        Math.min(
            (long) needed * SAMPLES_PER_CENTROID,
            MAX_SAMPLE_BYTES / Float.BYTES / field.dimension());
    List<float[]> sample =
        new VectorSample(snapshot, field, index.metric())
            .draw((int) Math.max(needed, affordable), 0, snapshot.countRows());
    if (!index.options().containsKey(IndexDefinition.PARTITIONS)) {
      // Most rows may be NULL.
      partitions = Math.min(partitions, Math.max(1, sample.size()));
    }
    if (sample.size() < Math.max(partitions, codes)) {
      throw Refusal.invalidValue(
          snapshot.table(),
          "column '%s' has %d vectors, too few rows to train the %s index '%s' on: it needs %d. Add rows%s, or search without an index, which is exact."
              .formatted(
                  field.name(),
                  sample.size(),
                  index.type(),
                  index.name(),
                  Math.max(partitions, codes),
                  sample.isEmpty()
                      ? ""
                      : codes > partitions ? ", use ivf_flat" : ", lower num_partitions"));
    }
    IvfBuildParams ivf = new IvfBuildParams.Builder().setNumPartitions(partitions).build();
    return snapshot.table().call("train an index of", () -> train(sample, index, ivf));
  }

  /** The model of an index that exists, or nothing if it cannot be had or no longer suits. */
  public static Optional<VectorModel> of(IndexEntry index, VectorField field) {
    if (losesNeighbours(index.snapshot(), index.definition(), field, TRIED_BY_REFRESH)) {
      return Optional.empty();
    }
    Optional<float[]> codebook =
        hasCodebook(index.definition())
            ? saved(index, IndexFiles.CODEBOOK)
            : Optional.of(new float[0]);
    return codebook.flatMap(
        codes ->
            centroids(index, field)
                .map(
                    centroids ->
                        new VectorModel(
                            index.definition().type(), centroids, codes, field.dimension())));
  }

  public static int defaultPartitions(IndexDefinition index, long rows) {
    long bySize = rows / (index.type().contains("hnsw") ? ROWS_PER_GRAPH : ROWS_PER_PARTITION);
    return (int) Math.max(1, Math.min(bySize, (long) Math.sqrt((double) rows)));
  }

  void saveBeside(TableRef table, UUID segment) throws Exception {
    IndexFiles.writeNumbers(table, segment, IndexFiles.CENTROIDS, centroids);
    IndexFiles.writeNumbers(table, segment, IndexFiles.CODEBOOK, codebook);
  }

  VectorIndexParams params(IndexDefinition index) {
    VectorIndexParams.Builder params =
        new VectorIndexParams.Builder(
                new IvfBuildParams.Builder()
                    .setNumPartitions(centroids.length / dimension)
                    .setCentroids(centroids)
                    .build())
            .setDistanceType(VectorField.distanceType(index.metric()));
    if (hasCodebook(index)) {
      params.setPqParams(quantizer(index, dimension).setCodebook(codebook).build());
    } else if (type.endsWith("_sq")) {
      params.setSqParams(new SQBuildParams.Builder().build());
    }
    if (type.contains("hnsw")) {
      params.setHnswParams(
          new HnswBuildParams.Builder()
              .setM(index.number(IndexDefinition.NEIGHBOURS, 20))
              .setEfConstruction(index.number(IndexDefinition.BUILD_BREADTH, 150))
              .build());
    }
    return params.build();
  }

  private static VectorModel train(
      List<float[]> sample, IndexDefinition index, IvfBuildParams ivf) {
    int dimension = sample.get(0).length;
    // Lance takes cosine as L2 between unit vectors, which the sample then holds.
    DistanceType metric = index.metric().equals("dot") ? DistanceType.Dot : DistanceType.L2;
    float[] centroids;
    try (Dataset vectors = IndexScratch.ofVectors(sample)) {
      centroids = VectorTrainer.trainIvfCentroids(vectors, IndexScratch.COLUMN, ivf, metric);
    }
    if (!hasCodebook(index)) {
      return new VectorModel(index.type(), centroids, new float[0], dimension);
    }
    // The index encodes what is left after the centroid, and the trainer does not know that.
    if (metric == DistanceType.L2) {
      sample.parallelStream().forEach(vector -> subtractNearest(vector, centroids));
    }
    try (Dataset residuals = IndexScratch.ofVectors(sample)) {
      return new VectorModel(
          index.type(),
          centroids,
          VectorTrainer.trainPqCodebook(
              residuals, IndexScratch.COLUMN, quantizer(index, dimension).build()),
          dimension);
    }
  }

  private static boolean losesNeighbours(
      Snapshot snapshot, IndexDefinition index, VectorField field, int sampled) {
    return index.type().endsWith("_sq")
        && !ByteCodes.suit(snapshot, field, index.metric(), sampled);
  }

  private static Optional<float[]> saved(IndexEntry index, String file) {
    return IndexFiles.readNumbers(index.snapshot().table(), index.segments().get(0), file);
  }

  private static Optional<float[]> centroids(IndexEntry index, VectorField field) {
    long reported =
        (long) VectorIndexShape.of(index).partitions()
            * field.dimension()
            * index.segments().size();
    return saved(index, IndexFiles.CENTROIDS)
        .or(
            () ->
                reported > MAX_REPORTED_NUMBERS
                    ? Optional.empty()
                    : Optional.of(IndexInspector.centroids(index)))
        .filter(centroids -> centroids.length > 0);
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
