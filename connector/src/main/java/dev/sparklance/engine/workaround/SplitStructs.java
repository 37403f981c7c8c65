package dev.sparklance.engine.workaround;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.Widths;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * In a scan that filters or sorts, lance-core reads a struct's narrow fields before it does so and
 * the wide ones after. Joining the halves, it aborts the JVM within a list, and turns a batch of
 * NULL structs into structs of NULLs. A fetch by id reads a struct whole.
 */
public final class SplitStructs {
  /** Narrower fields are early on every store, and wider ones late on every store. */
  private static final long ALWAYS_EARLY_BYTES = 10;

  private static final long ALWAYS_LATE_BYTES = 1_000;

  private SplitStructs() {}

  /** Whether a selective scan would split any of the columns at these paths. */
  public static boolean among(
      TableSchema schema, List<List<String>> paths, Predicate<List<String>> isTested) {
    return paths.stream()
        .anyMatch(
            path -> {
              long[] widths =
                  schema.find(path).stream()
                      .flatMapToLong(SplitStructs::leafWidths)
                      .sorted()
                      .toArray();
              return widths.length > 1
                  && (isTested.test(path)
                      || (widths[0] < ALWAYS_LATE_BYTES
                          && widths[widths.length - 1] >= ALWAYS_EARLY_BYTES));
            });
  }

  private static LongStream leafWidths(Field field) {
    if (field.getType() instanceof ArrowType.Map) {
      // A map is never split, and is late whatever it holds.
      return LongStream.of(ALWAYS_LATE_BYTES);
    }
    boolean leaf =
        field.getChildren().isEmpty()
            || Fields.isBlob(field)
            || (field.getType() instanceof ArrowType.FixedSizeList
                && Fields.item(field).getChildren().isEmpty());
    if (!leaf) {
      return field.getChildren().stream().flatMapToLong(SplitStructs::leafWidths);
    }
    if (Fields.isBlob(field)) {
      // Its descriptor is read early.
      return LongStream.of(0);
    }
    // lance-core knows no width of booleans, and reads them late like strings.
    boolean late =
        field.getDictionary() != null
            || Fields.flatten(field)
                .anyMatch(
                    part ->
                        part.getType() instanceof ArrowType.Bool
                            || part.getType() instanceof ArrowType.Null);
    return LongStream.of(late ? ALWAYS_LATE_BYTES : Widths.fixed(field).orElse(ALWAYS_LATE_BYTES));
  }
}
