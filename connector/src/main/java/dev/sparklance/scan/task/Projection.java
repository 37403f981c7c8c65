package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.vector.BlobColumn;
import dev.sparklance.scan.vector.ColumnContext;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.scan.vector.FragmentIdColumn;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Maps the columns that Spark wants to those that Lance is asked for, and back. */
public final class Projection {
  private final ReadSpec spec;
  private final List<ColumnSource> sources;

  public Projection(ReadSpec spec) {
    this(spec, true);
  }

  /** {@code pruneStructs} suits a scan, which returns a struct's fields as flat columns. */
  public Projection(ReadSpec spec, boolean pruneStructs) {
    this.spec = spec;
    boolean byName =
        Arrays.stream(spec.columns().fieldNames()).allMatch(ColumnNames::isAddressable);
    this.sources =
        Arrays.stream(spec.columns().fields())
            .map(column -> source(column, pruneStructs && byName))
            .toList();
  }

  public List<List<String>> paths() {
    return sources.stream().flatMap(source -> source.paths().stream()).distinct().toList();
  }

  /** How many of the columns bring blobs' bytes. */
  public long blobColumns() {
    return IntStream.range(0, sources.size())
        .filter(
            i ->
                sources.get(i) instanceof BlobSource
                    && spec.snapshot()
                        .schema()
                        .find(List.of(spec.columns().fields()[i].name()))
                        .isPresent())
        .count();
  }

  /** Whether there are stored columns to save the reading of, and all can be fetched by name. */
  public boolean isWorthFetching() {
    return paths().stream().anyMatch(path -> spec.snapshot().schema().find(path).isPresent())
        && Arrays.stream(spec.columns().fieldNames()).allMatch(ColumnNames::isAddressable);
  }

  public ColumnarBatch present(Batches batch) {
    return new ColumnarBatch(
        sources.stream().map(source -> source.column(batch)).toArray(ColumnVector[]::new),
        batch.rows());
  }

  private ColumnSource source(StructField column, boolean pruneStructs) {
    List<String> path = List.of(column.name());
    Optional<Field> stored = spec.snapshot().schema().find(path);
    if (stored.isEmpty()) {
      return metadata(column);
    }
    Optional<ColumnSource> pruned = pruneStructs ? PrunedStruct.of(spec, column) : Optional.empty();
    return pruned.orElseGet(
        () ->
            Fields.holdsBlob(stored.get())
                ? BlobSource.values(spec, stored.get(), column.dataType())
                : whole(spec, path, column.dataType()));
  }

  static ColumnSource whole(ReadSpec spec, List<String> path, DataType type) {
    return ColumnSource.of(
        path,
        batch -> Columns.of(batch.vector(path), type, context(spec, path, batch, batch::rowIds)));
  }

  static ColumnContext context(
      ReadSpec spec, List<String> path, Batches batch, Supplier<List<Long>> rowIds) {
    return new ColumnContext(
        spec.snapshot(),
        path,
        spec.options().get(Settings.NANOS).equals("truncate"),
        batch,
        rowIds);
  }

  private ColumnSource metadata(StructField column) {
    String name = column.name();
    if (name.endsWith(MetadataColumns.BLOB_SIZE) || name.endsWith(MetadataColumns.BLOB_URI)) {
      BlobColumn.Part part =
          name.endsWith(MetadataColumns.BLOB_SIZE) ? BlobColumn.Part.SIZE : BlobColumn.Part.URI;
      return BlobSource.fact(
          spec.snapshot(), name.substring(0, name.lastIndexOf("__blob_")), part, column.dataType());
    }
    if (name.equals(MetadataColumns.FRAGMENT_ID)) {
      return ColumnSource.of(
          ColumnSource.ROW_ADDRESS,
          batch ->
              new FragmentIdColumn(Columns.ofRowNumbers(batch.vector(ColumnSource.ROW_ADDRESS))));
    }
    return ColumnSource.of(
        List.of(name), batch -> Columns.ofRowNumbers(batch.vector(List.of(name))));
  }
}
