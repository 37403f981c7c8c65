package dev.sparklance.search;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NumericType;
import org.slf4j.LoggerFactory;

/** Reads a query, which is one vector or several, from text or from Spark's arrays. */
public final class QueryVectors {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private QueryVectors() {}

  /** Whether values of a type are vectors, or arrays of them. */
  public static boolean accepts(DataType type) {
    return type instanceof ArrayType array
        && (array.elementType() instanceof NumericType
            || (array.elementType() instanceof ArrayType inner
                && inner.elementType() instanceof NumericType));
  }

  /** A NULL among the numbers becomes NaN. */
  public static float[][] of(ArrayData value, ArrayType type) {
    if (!(type.elementType() instanceof ArrayType inner)) {
      return new float[][] {numbers(value, type.elementType())};
    }
    return IntStream.range(0, value.numElements())
        .mapToObj(
            i -> value.isNullAt(i) ? new float[0] : numbers(value.getArray(i), inner.elementType()))
        .toArray(float[][]::new);
  }

  static float[][] parse(TableRef table, String text) {
    try {
      float[][] vectors =
          text.matches("(?s)\\s*\\[\\s*\\[.*")
              ? JSON.readValue(text, float[][].class)
              : new float[][] {JSON.readValue(text, float[].class)};
      if (!text.contains("null")) {
        return vectors;
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(QueryVectors.class).debug("Not a vector", e);
    }
    throw Refusal.invalidArgument(
        table,
        "query_vector cannot be '%s'. Give an array of numbers, such as [0.1, 0.7]."
            .formatted(StringUtils.abbreviate(text, 60)));
  }

  private static float[] numbers(ArrayData array, DataType type) {
    float[] numbers = new float[array.numElements()];
    for (int i = 0; i < numbers.length; i++) {
      Object value = array.isNullAt(i) ? (Object) Float.NaN : array.get(i, type);
      numbers[i] =
          value instanceof Decimal decimal ? decimal.toFloat() : ((Number) value).floatValue();
    }
    return numbers;
  }
}
