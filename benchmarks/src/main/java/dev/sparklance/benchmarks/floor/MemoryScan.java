package dev.sparklance.benchmarks.floor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.V2ExpressionUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A scan whose result is worked out when it is first planned, and kept for later queries. */
record MemoryScan(StructType readSchema, List<Piece> pieces)
    implements Scan, Batch, SupportsReportStatistics {
  private static final int BATCH_ROWS = 4_096;

  /** Tasks run in the driver's JVM, and so find their batches here. */
  private static final Map<UUID, List<ColumnarBatch>> BATCHES = new ConcurrentHashMap<>();

  private static final Map<List<Object>, MemoryScan> SCANS = new HashMap<>();

  /** The rows of one task. */
  record Piece(UUID id, long rows, long bytes) implements InputPartition {}

  private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  static final class Builder implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns {
    private final String table;
    private StructType columns;
    private final List<Predicate> pushed = new ArrayList<>();

    Builder(String table, StructType columns) {
      this.table = table;
      this.columns = columns;
    }

    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
      Map<Boolean, List<Predicate>> byUse =
          Arrays.stream(predicates)
              .collect(
                  Collectors.partitioningBy(
                      each -> V2ExpressionUtils.toCatalyst(each).isDefined()));
      pushed.addAll(byUse.getOrDefault(true, List.of()));
      return byUse.getOrDefault(false, List.of()).toArray(Predicate[]::new);
    }

    @Override
    public Predicate[] pushedPredicates() {
      return pushed.toArray(Predicate[]::new);
    }

    @Override
    public void pruneColumns(StructType required) {
      columns = required;
    }

    @Override
    public Scan build() {
      return SCANS.computeIfAbsent(List.of(table, columns, pushed.toString()), unused -> load());
    }

    private MemoryScan load() {
      Dataset<Row> rows = SparkSession.active().table(table);
      for (Predicate predicate : pushed) {
        rows = rows.where(ExpressionUtils.column(V2ExpressionUtils.toCatalyst(predicate).get()));
      }
      StructType schema = columns;
      return new MemoryScan(
          schema,
          rows
              .to(schema)
              .queryExecution()
              .toRdd()
              .toJavaRDD()
              .mapPartitions(part -> List.of(keep(part, schema)).iterator())
              .collect()
              .stream()
              .filter(piece -> piece.rows() > 0)
              .toList());
    }
  }

  private static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      List<ColumnarBatch> batches = Objects.requireNonNull(BATCHES.get(((Piece) partition).id()));
      return new PartitionReader<>() {
        private int position = -1;

        @Override
        public boolean next() {
          return ++position < batches.size();
        }

        @Override
        public ColumnarBatch get() {
          return batches.get(position);
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("This scan is columnar");
    }
  }

  static void clear() {
    SCANS.clear();
    BATCHES.clear();
  }

  private static Piece keep(Iterator<InternalRow> rows, StructType schema) {
    RowToColumnConverter converter = new RowToColumnConverter(schema);
    UnsafeProjection sizer = UnsafeProjection.create(schema);
    List<ColumnarBatch> batches = new ArrayList<>();
    long bytes = 0;
    while (rows.hasNext()) {
      OnHeapColumnVector[] vectors = OnHeapColumnVector.allocateColumns(BATCH_ROWS, schema);
      int count = 0;
      for (; count < BATCH_ROWS && rows.hasNext(); count++) {
        UnsafeRow row = sizer.apply(rows.next());
        bytes += row.getSizeInBytes();
        converter.convert(row, vectors);
      }
      batches.add(
          new ColumnarBatch(vectors, count) {
            /** Spark closes a batch that it has read. */
            @Override
            public void close() {}
          });
    }
    Piece piece =
        new Piece(
            UUID.randomUUID(), batches.stream().mapToLong(ColumnarBatch::numRows).sum(), bytes);
    BATCHES.put(piece.id(), batches);
    return piece;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return pieces.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers();
  }

  @Override
  public Statistics estimateStatistics() {
    return new Size(
        OptionalLong.of(pieces.stream().mapToLong(Piece::bytes).sum()),
        OptionalLong.of(pieces.stream().mapToLong(Piece::rows).sum()));
  }
}
