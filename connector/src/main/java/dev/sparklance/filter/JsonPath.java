package dev.sparklance.filter;

import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The path of one value in a JSON document, in the forms that Spark and Lance read alike.
 *
 * @param steps keys as strings, and positions as integers
 */
public record JsonPath(List<Serializable> steps) implements Serializable {
  private static final String KEY = "([\\p{L}\\p{N}_-]+)";
  private static final Pattern STEP =
      Pattern.compile("\\G(?:\\." + KEY + "|\\['" + KEY + "']|\\[(\\d{1,9})])");

  /** A path as {@code get_json_object} takes it, unless it has a wildcard or an odd key. */
  public static Optional<JsonPath> parse(String text) {
    if (!text.startsWith("$") || !ColumnNames.isAddressable(text)) {
      return Optional.empty();
    }
    List<Serializable> steps = new ArrayList<>();
    int end = 0;
    for (Matcher step = STEP.matcher(text.substring(1)); step.find(); end = step.end()) {
      steps.add(
          step.group(3) != null
              ? (Serializable) Integer.valueOf(step.group(3))
              : Objects.requireNonNullElse(step.group(1), step.group(2)));
    }
    return steps.isEmpty() || end < text.length() - 1
        ? Optional.empty()
        : Optional.of(new JsonPath(List.copyOf(steps)));
  }

  /** The path of an index, from which Lance lets the leading {@code $.} be left out. */
  public static Optional<JsonPath> ofIndex(String text) {
    return parse(text.startsWith("$") ? text : "$." + text);
  }

  /** Gives what {@code get_json_object} does for a document. It is for one thread. */
  public Function<UTF8String, @Nullable UTF8String> reader() {
    Expression read =
        new GetJsonObject(
            new BoundReference(0, DataTypes.StringType, true),
            Literal.create(toString(), DataTypes.StringType));
    return document -> (UTF8String) read.eval(new GenericInternalRow(new Object[] {document}));
  }

  public String forLance() {
    return spell(key -> key.matches("[A-Za-z_]\\w*") ? key : '"' + key + '"');
  }

  @Override
  public String toString() {
    return spell(key -> key);
  }

  private String spell(UnaryOperator<String> quoting) {
    return steps.stream()
        .map(step -> step instanceof String key ? "." + quoting.apply(key) : "[" + step + "]")
        .collect(Collectors.joining("", "$", ""));
  }
}
