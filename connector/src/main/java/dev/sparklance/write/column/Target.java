package dev.sparklance.write.column;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;

/**
 * A field to fill, and the Spark type of the values that will come.
 *
 * @param path the field's name in errors
 */
record Target(Field field, DataType source, String path, BatchBuilder batch) {
  Target {
    source = SparkTypes.physical(source);
  }

  Target child(Field child, DataType childSource, String step) {
    return new Target(child, childSource, path + "." + step, batch);
  }

  /** {@code why} ends with the remedy. */
  Refusal refusal(Object value, String why) {
    return Refusal.invalidValue(
        "column '%s' of Lance type %s cannot take %s: %s."
            .formatted(
                path,
                LanceTypeNames.describe(field),
                StringUtils.abbreviate(value.toString(), 120),
                why));
  }
}
