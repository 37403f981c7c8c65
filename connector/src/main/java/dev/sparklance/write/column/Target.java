package dev.sparklance.write.column;

import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;

/**
 * A field to fill, and the Spark type of the values that will come.
 *
 * @param path the field's name in errors
 * @param layers the field and those above it, outermost first
 */
record Target(Field field, DataType source, String path, BatchBuilder batch, List<Layer> layers) {
  Target {
    source = SparkTypes.physical(source);
  }

  Target(Field field, DataType source, String path, BatchBuilder batch) {
    this(field, source, path, batch, List.of(new Layer(field)));
  }

  /** A field that is a level of the stored structure. */
  Target child(Field child, DataType childSource, String step) {
    return new Target(
        child,
        childSource,
        path + "." + step,
        batch,
        Stream.concat(layers.stream(), Stream.of(new Layer(child))).toList());
  }

  /** A part of this field's values, such as the numbers of a vector. */
  Target part(Field part, DataType partSource, String step) {
    return new Target(part, partSource, path + "." + step, batch);
  }

  /** {@code why} ends with the remedy. */
  IllegalArgumentException refusal(Object value, String why) {
    return new IllegalArgumentException(
        "column '%s' of Lance type %s cannot take %s: %s."
            .formatted(
                path,
                LanceTypeNames.describe(field),
                StringUtils.abbreviate(value.toString(), 120),
                why));
  }
}
