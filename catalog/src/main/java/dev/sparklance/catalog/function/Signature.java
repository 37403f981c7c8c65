package dev.sparklance.catalog.function;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;

/**
 * How a function is called. Calls are checked against it, and the manual's reference is made from
 * it.
 *
 * @param required the arguments that must be given, which may go without their names
 * @param optional those that may follow them without their names
 * @param named those that must be named
 * @param result what it returns, in words
 */
public record Signature(
    String name,
    String description,
    List<String> required,
    List<String> optional,
    List<String> named,
    String result) {
  /** The arguments that may go without their names, in order. */
  List<String> positional() {
    return Stream.concat(required.stream(), optional.stream()).toList();
  }

  /** What DESCRIBE FUNCTION shows. */
  public ExpressionInfo info(Class<?> implementation) {
    return new ExpressionInfo(
        implementation.getName(),
        null,
        name,
        "%s - %s It returns %s.".formatted(usage(), description, result),
        "",
        "",
        "",
        "",
        "",
        "",
        "");
  }

  public String usage() {
    return "%s(%s%s)"
        .formatted(
            name,
            String.join(", ", required),
            optional.stream()
                .map(argument -> " [, " + argument + "]")
                .collect(Collectors.joining()));
  }
}
