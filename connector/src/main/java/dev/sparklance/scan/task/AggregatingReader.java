package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.error.LanceException;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.LoggerFactory;

/**
 * Has Lance aggregate some whole fragments. The rows themselves come instead if few pass the
 * filter, if Lance would need too much memory, or if it meets a value that it cannot add up
 * exactly.
 */
public final class AggregatingReader implements AutoCloseable {
  /** The planner has the same bound, but judges the width of keys by a few rows. */
  private static final long MAX_KEY_BYTES = 256 << 20;

  private final AccessPathPlanner pass;
  private final AccessPathPlanner.AccessPath path;
  private final Optional<PartReader> groups;
  private final PartReader rows = new PartReader();
  private boolean started;

  /** {@code results} has the types of the columns that {@code plan} gives. */
  public AggregatingReader(
      ReadSpec spec, List<Split.Slice> slices, Substrait.Plan plan, StructType results) {
    pass = new AccessPathPlanner(spec, slices);
    path = pass.choose();
    groups =
        path.few().isPresent() || takesTooMuchMemory(spec, slices)
            ? Optional.empty()
            : aggregate(spec, plan, results);
    if (groups.isEmpty()) {
      rows.add(pass.plan(path));
    }
  }

  /** Whether the batches hold groups, and not rows. */
  public boolean isAggregated() {
    return groups.isPresent();
  }

  /** The next batch, which frees the last. */
  public Optional<ColumnarBatch> next() {
    PartReader reader = groups.orElse(rows);
    boolean more = (groups.isPresent() && !started) || reader.next();
    started = true;
    return more ? Optional.of(reader.get()) : Optional.empty();
  }

  @Override
  public void close() {
    groups.orElse(rows).close();
  }

  private static boolean takesTooMuchMemory(ReadSpec spec, List<Split.Slice> slices) {
    return DeletionMask.isRequired(spec, slices)
        || new WideRows(spec, new Projection(spec).paths()).bytes(slices) > MAX_KEY_BYTES;
  }

  private record Groups(ReadSpec spec, Supplier<Batches> opener, StructType types) implements Part {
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

  /** A reader at its first batch. */
  private Optional<PartReader> aggregate(ReadSpec spec, Substrait.Plan plan, StructType results) {
    PartReader reader = new PartReader();
    reader.add(List.of(new Groups(spec, () -> pass.aggregate(path, plan), results)));
    try {
      reader.next();
      ReadPath.AGGREGATE.log(spec.snapshot());
      return Optional.of(reader);
    } catch (LanceException e) {
      // If storage is at fault, reading the rows will say so.
      reader.close();
      LoggerFactory.getLogger(AggregatingReader.class).debug("Lance did not aggregate", e);
      return Optional.empty();
    }
  }
}
