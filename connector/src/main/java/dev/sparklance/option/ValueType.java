package dev.sparklance.option;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.network.util.JavaUtils;

/**
 * The values that a setting takes.
 *
 * @param expected completes the sentence "Give ..."
 * @param parser throws {@link IllegalArgumentException} on anything else
 */
public record ValueType<T>(String expected, Function<String, T> parser) {
  public static final ValueType<String> TEXT = new ValueType<>("any text", text -> text);

  public static final ValueType<Boolean> FLAG = oneOf("true", "false").map(Boolean::parseBoolean);

  public static final ValueType<List<String>> NAMES =
      new ValueType<>(
          "names separated by commas",
          text -> Arrays.stream(text.split(",", -1)).map(String::strip).toList());

  public static final ValueType<Set<Integer>> NUMBERS =
      new ValueType<>(
          "whole numbers separated by commas",
          text ->
              NAMES.parser().apply(text).stream()
                  .map(Integer::valueOf)
                  .collect(Collectors.toSet()));

  public static final ValueType<Integer> COUNT = between(1, Integer.MAX_VALUE);

  public static final ValueType<Long> WHOLE_NUMBER =
      new ValueType<>("a whole number", text -> Long.parseLong(text.strip()));
  public static final ValueType<Float> FINITE_NUMBER =
      new ValueType<>(
          "a finite number",
          text -> {
            float value = new BigDecimal(text.strip()).floatValue();
            require(Float.isFinite(value));
            return value;
          });

  public static final ValueType<Long> BYTES =
      new ValueType<>(
          "a size, such as 1048576 or 512m", text -> positive(JavaUtils.byteStringAsBytes(text)));

  public static final ValueType<Long> MILLIS =
      new ValueType<>(
          "a duration, such as 30s or 5min", text -> positive(JavaUtils.timeStringAsMs(text)));

  public static ValueType<Integer> between(int min, int max) {
    return new ValueType<>(
        max == Integer.MAX_VALUE
            ? "a whole number of at least " + min
            : "a whole number from %d to %d".formatted(min, max),
        text -> {
          int value = Integer.parseInt(text.strip());
          require(value >= min && value <= max);
          return value;
        });
  }

  public static ValueType<String> oneOf(String... words) {
    return new ValueType<>(
        "one of " + String.join(", ", words),
        text -> {
          String word = text.strip().toLowerCase(Locale.ROOT);
          require(List.of(words).contains(word));
          return word;
        });
  }

  public <R> ValueType<R> map(Function<T, R> convert) {
    return new ValueType<>(expected, parser.andThen(convert));
  }

  private static long positive(long value) {
    require(value > 0);
    return value;
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new IllegalArgumentException("Out of range");
    }
  }
}
