package dev.sparklance.scan.plan;

import dev.sparklance.scan.task.Projection;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.Widths;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** Estimates the bytes that some columns of a row take, from their types and the files' sizes. */
public final class RowWidth {

  private final long fixedRead;
  private final long fixedStored;
  private final long variableRead;
  private final List<List<String>> variablePaths;

  public RowWidth(TableSchema schema, Projection projection) {
    List<List<String>> paths = projection.paths();
    List<Field> read = paths.stream().flatMap(path -> schema.find(path).stream()).toList();
    fixedRead =
        fixedBytes(read)
            + 8L * (paths.size() - read.size())
            + CostModel.ASSUMED_BLOB_BYTES * projection.blobColumns();
    fixedStored = fixedBytes(schema.fields());
    variablePaths =
        paths.stream()
            .filter(
                path ->
                    schema.find(path).filter(field -> Widths.fixed(field).isEmpty()).isPresent())
            .toList();
    variableRead = variablePaths.size();
  }

  /** Any one variable column might account for all the bytes that fixed ones do not. */
  public long estimate(long storedBytesPerRow) {
    long variable =
        variableRead == 0
            ? 0
            : Math.max(
                variableRead * CostModel.LEAST_VARIABLE_BYTES, storedBytesPerRow - fixedStored);
    return Math.max(1, fixedRead + variable);
  }

  public long fixedBytes() {
    return fixedRead;
  }

  public List<List<String>> variablePaths() {
    return variablePaths;
  }

  private static long fixedBytes(List<Field> fields) {
    return fields.stream().mapToLong(field -> Widths.fixed(field).orElse(0)).sum();
  }
}
