package dev.sparklance.search;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.MlVectors;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.slf4j.LoggerFactory;

/** Reads a query, which is one vector or several, from text, arrays or MLlib's vectors. */
public final class QueryVectors {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private QueryVectors() {}

  /** Whether values of a type are vectors, or arrays of them. */
  public static boolean accepts(DataType type) {
    return isVector(type) || (type instanceof ArrayType array && isVector(array.elementType()));
  }

  /** The vectors in a value whose type is accepted. A NULL among the numbers becomes NaN. */
  public static float[][] of(Object value, DataType type) {
    if (isVector(type)) {
      return new float[][] {numbers(value, type)};
    }
    ArrayData vectors = (ArrayData) value;
    DataType inner = ((ArrayType) type).elementType();
    return IntStream.range(0, vectors.numElements())
        .mapToObj(i -> vectors.isNullAt(i) ? new float[0] : numbers(vectors.get(i, inner), inner))
        .toArray(float[][]::new);
  }

  /** The same for a column that we have read, whose floats can be copied at once. */
  public static float[][] stored(ArrayData value, ArrayType type) {
    return type.elementType() instanceof FloatType
        ? new float[][] {value.toFloatArray()}
        : of(value, type);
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

  private static boolean isVector(DataType type) {
    return MlVectors.asArray(type)
        .filter(array -> array.elementType() instanceof NumericType)
        .isPresent();
  }

  private static float[] numbers(Object vector, DataType vectorType) {
    ArrayData array = vector instanceof InternalRow ml ? MlVectors.numbers(ml) : (ArrayData) vector;
    DataType type = MlVectors.asArray(vectorType).orElseThrow().elementType();
    float[] numbers = new float[array.numElements()];
    for (int i = 0; i < numbers.length; i++) {
      if (array.isNullAt(i)) {
        numbers[i] = Float.NaN;
      } else if (type instanceof FloatType) {
        numbers[i] = array.getFloat(i);
      } else if (type instanceof DoubleType) {
        numbers[i] = (float) array.getDouble(i);
      } else {
        Object value = array.get(i, type);
        numbers[i] =
            value instanceof Decimal decimal ? decimal.toFloat() : ((Number) value).floatValue();
      }
    }
    return numbers;
  }
}
