package dev.sparklance.engine.index;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.Widths;
import dev.sparklance.storage.TableRef;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.index.DistanceType;

/**
 * A column of vectors.
 *
 * @param multi whether a row holds any number of them
 * @param floatBits the width of its numbers, or 0 if they are integers
 */
public record VectorField(String name, int dimension, boolean multi, int floatBits)
    implements Serializable {

  public static Optional<VectorField> of(Field field) {
    boolean multi = field.getType() instanceof ArrowType.List;
    Field vector = multi ? Fields.item(field) : field;
    if (!(vector.getType() instanceof ArrowType.FixedSizeList list)) {
      return Optional.empty();
    }
    ArrowType item = Fields.item(vector).getType();
    boolean floats = item instanceof ArrowType.FloatingPoint;
    return floats || item instanceof ArrowType.Int
        ? Optional.of(
            new VectorField(
                field.getName(),
                list.getListSize(),
                multi,
                floats ? 8 * (int) Widths.scalar(item) : 0))
        : Optional.empty();
  }

  /** The column as a vector, or an error that says how to make it one. */
  public static VectorField require(TableRef table, Field field) {
    return of(field)
        .orElseThrow(
            () ->
                Refusal.invalidType(
                    table,
                    "column '%s' is %s, not a vector. Declare it with the property '%s.lance.type' = 'vector(N)' when the table is created, or convert it with CALL system.set_type."
                        .formatted(
                            field.getName(), LanceTypeNames.describe(field), field.getName())));
  }

  /** Whether a vector column's numbers are uint8, as those of binary embeddings are. */
  public static boolean holdsBytes(Field field) {
    return field.getChildren().isEmpty()
        ? field.getType().equals(new ArrowType.Int(8, false))
        : holdsBytes(Fields.item(field));
  }

  public String defaultMetric() {
    return multi ? "cosine" : "l2";
  }

  static DistanceType distanceType(String metric) {
    return Arrays.stream(DistanceType.values())
        .filter(type -> type.name().equalsIgnoreCase(metric))
        .findFirst()
        .orElseThrow();
  }
}
