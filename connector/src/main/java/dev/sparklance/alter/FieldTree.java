package dev.sparklance.alter;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Finds and edits a field by the path that Spark gives it: through structs, element, key and value.
 */
final class FieldTree {
  private FieldTree() {}

  /** The fields from a top-level column down to the one at {@code path}, in any letter case. */
  static List<Field> chain(List<Field> columns, List<String> path) {
    List<Field> chain = new ArrayList<>();
    for (String step : path) {
      Map<String, Field> choices =
          chain.isEmpty() ? byName(columns) : steps(chain.get(chain.size() - 1));
      Field next =
          choices.containsKey(step)
              ? choices.get(step)
              : choices.entrySet().stream()
                  .filter(choice -> choice.getKey().equalsIgnoreCase(step))
                  .map(Map.Entry::getValue)
                  .findFirst()
                  .orElse(null);
      if (next == null) {
        throw Refusal.columnNotFound(
            "there is no column '%s'. At that level it has %s."
                .formatted(String.join(".", path), choices.keySet()));
      }
      chain.add(next);
    }
    return chain;
  }

  static Field find(List<Field> columns, List<String> path) {
    return chain(columns, path).get(path.size() - 1);
  }

  /** The columns, with the field at {@code path} changed. */
  static List<Field> update(List<Field> columns, List<String> path, UnaryOperator<Field> change) {
    return replace(columns, find(columns, path), change);
  }

  /** The columns, with the list of a struct's fields, or that of the columns itself, edited. */
  static List<Field> editMembers(
      List<Field> columns, List<String> struct, Consumer<List<Field>> edit) {
    if (struct.isEmpty()) {
      List<Field> edited = new ArrayList<>(columns);
      edit.accept(edited);
      return edited;
    }
    return update(
        columns,
        struct,
        field -> {
          if (!Fields.isPlainStruct(field)) {
            throw Refusal.invalidType(
                "column '%s' is not a struct.".formatted(String.join(".", struct)));
          }
          return Fields.withChildren(field, editMembers(field.getChildren(), List.of(), edit));
        });
  }

  @SuppressWarnings("ReferenceEquality") // A vector's items have no id, and equal each other.
  private static List<Field> replace(List<Field> fields, Field old, UnaryOperator<Field> change) {
    return fields.stream()
        .map(
            field ->
                field == old
                    ? change.apply(field)
                    : Fields.withChildren(field, replace(field.getChildren(), old, change)))
        .toList();
  }

  private static Map<String, Field> steps(Field field) {
    if (field.getType() instanceof ArrowType.Map) {
      List<Field> entry = Fields.item(field).getChildren();
      return Map.of("key", entry.get(0), "value", entry.get(1));
    }
    if (Nesting.isList(field) || field.getType() instanceof ArrowType.FixedSizeList) {
      return Map.of("element", Fields.item(field));
    }
    return Fields.isPlainStruct(field) ? byName(field.getChildren()) : Map.of();
  }

  private static Map<String, Field> byName(List<Field> fields) {
    Map<String, Field> byName = new LinkedHashMap<>();
    fields.forEach(field -> byName.put(field.getName(), field));
    return byName;
  }
}
