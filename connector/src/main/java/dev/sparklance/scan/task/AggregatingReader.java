package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.error.LanceException;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.LoggerFactory;

/**
 * Has Lance aggregate some whole fragments. The rows themselves come instead if few pass the
 * filter, if Lance would need too much memory, or if it meets a value that it cannot add up
 * exactly.
 */
public final class AggregatingReader implements GroupSource {

  private final PartReader reader;
  private final boolean aggregated;
  private boolean atFirstBatch;

  /** {@code results} has the types of the columns that {@code plan} gives. */
  public AggregatingReader(
      ReadSpec spec, ScanRange.Fragments range, Substrait.Plan plan, StructType results) {
    AccessPathPlanner planner = new AccessPathPlanner(spec, range);
    AccessPath path = planner.choose();
    Optional<PartReader> groups =
        path instanceof AccessPath.Scan scan && !takesTooMuchMemory(spec, range.slices())
            ? start(new Groups(spec, () -> planner.aggregate(scan, plan), results))
            : Optional.empty();
    aggregated = groups.isPresent();
    atFirstBatch = aggregated;
    reader = groups.orElseGet(() -> new PartReader(spec.snapshot()));
    if (!aggregated) {
      reader.add(planner.parts(path));
    }
  }

  @Override
  public boolean isAggregated() {
    return aggregated;
  }

  @Override
  public Optional<Iterator<InternalRow>> next() {
    boolean more = atFirstBatch || reader.next();
    atFirstBatch = false;
    return more ? Optional.of(reader.get().rowIterator()) : Optional.empty();
  }

  @Override
  public void close() {
    reader.close();
  }

  private static boolean takesTooMuchMemory(ReadSpec spec, List<FragmentSlice> slices) {
    return DeletionMask.isRequired(spec, slices)
        || new WideRows(spec, new Projection(spec).paths()).bytes(slices)
            > CostModel.MOST_GROUP_BYTES;
  }

  private record Groups(ReadSpec spec, Supplier<Batches> opener, StructType types) implements Part {
    @Override
    public Set<ReadPath> paths() {
      return Set.of();
    }

    @Override
    public Batches open() {
      return opener.get();
    }

    @Override
    public ColumnarBatch present(Batches batch) {
      ColumnVector[] columns = new ColumnVector[types.size()];
      Arrays.setAll(
          columns,
          i ->
              Projection.whole(spec, Substrait.Plan.column(i), types.fields()[i].dataType())
                  .column(batch));
      return new ColumnarBatch(columns, batch.rows());
    }

    @Override
    public List<Part> remainder(long delivered) {
      return List.of();
    }
  }

  /** A reader at its first batch, which does all the work. Nothing if Lance fails on that. */
  private static Optional<PartReader> start(Groups groups) {
    PartReader reader = new PartReader(groups.spec().snapshot());
    reader.add(List.of(groups));
    try {
      reader.next();
      ReadPath.AGGREGATE.log(groups.spec().snapshot());
      return Optional.of(reader);
    } catch (LanceException e) {
      // If storage is at fault, reading the rows will say so.
      reader.close();
      LoggerFactory.getLogger(AggregatingReader.class).debug("Lance did not aggregate", e);
      return Optional.empty();
    }
  }
}
