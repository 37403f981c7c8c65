package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.internal.SQLConf;

/** Refuses the schemas that lance-core would crash on, or accept and then not read back. */
public final class SchemaRules {
  /** Arrow's C interface stops at 64 levels, and a map takes two. */
  public static final int MAX_DEPTH = 60;

  private static final Set<String> RESERVED =
      Set.of(
          "_rowid",
          "_rowaddr",
          "_rowoffset",
          "_row_created_at_version",
          "_row_last_updated_at_version");

  private SchemaRules() {}

  public static void check(List<Field> columns, FileFormat format) {
    if (columns.isEmpty()) {
      throw Refusal.invalidType("A Lance table needs at least one column.");
    }
    for (Field column : columns) {
      String name = column.getName();
      refuseIf(name.contains("."), name, "Lance allows no '.' in a top-level name. Rename it");
      refuseIf(
          RESERVED.contains(name.toLowerCase(Locale.ROOT)),
          name,
          "Lance reserves that name. Rename it");
    }
    checkSiblings("", columns, format, 1);
  }

  /**
   * Checks a changed schema. A column that another client wrote and that stays as it is, passes.
   */
  public static void checkChanged(List<Field> before, List<Field> after, FileFormat format) {
    check(
        after.stream()
            .map(
                field ->
                    before.contains(field)
                        ? Fields.of(field.getName(), ArrowType.Bool.INSTANCE, true)
                        : field)
            .toList(),
        format);
  }

  private static void checkSiblings(
      String prefix, List<Field> fields, FileFormat format, int depth) {
    Set<String> names =
        SQLConf.get().caseSensitiveAnalysis()
            ? new HashSet<>()
            : new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Field field : fields) {
      String path = prefix + field.getName();
      refuseIf(
          !names.add(field.getName()), path, "a column of that name already exists. Rename one");
      refuseIf(
          depth > MAX_DEPTH,
          path,
          "it is nested more than " + MAX_DEPTH + " levels deep. Flatten it");
      refuseIf(
          !field.getName().matches("[^`\\x00]+"),
          path,
          "a name cannot be empty or hold a backtick or NUL. Rename it");
      checkType(path, field, format, depth);
      refuseIf(
          !(field.getType() instanceof ArrowType.Struct)
              && !Fields.isBlob(field)
              && Fields.holdsBlob(field),
          path,
          "lance-core 7 cannot read a blob inside a list or a map. Store those as BINARY, or one"
              + " blob to a row");
      refuseIf(
          Fields.holdsBlob(field)
              && field.getName().codePoints().anyMatch(Character::isSupplementaryCodePoint),
          path,
          "lance-core 7 cannot fetch a blob whose name holds an emoji. Rename it");
      refuseIf(
          field.getType() instanceof ArrowType.Map
              && Fields.flatten(field).anyMatch(SchemaRules::hasNarrowKeys),
          path,
          "lance-core 7 aborts when it fetches a map of dictionaries with narrow keys. Declare"
              + " int32 keys");
      checkSiblings(path + ".", field.getChildren(), format, depth + 1);
    }
  }

  private static boolean hasNarrowKeys(Field field) {
    return field.getDictionary() != null && Nesting.keyCapacity(field) < Integer.MAX_VALUE;
  }

  private static void checkType(String path, Field field, FileFormat format, int depth) {
    ArrowType type = field.getType();
    if (type instanceof ArrowType.Map || Fields.isBlobV2(field)) {
      requireFormat(FileFormat.V2_2, format, path, field);
    } else if (type instanceof ArrowType.Struct) {
      refuseIf(field.getChildren().isEmpty(), path, "a struct needs a field. Drop the column");
    } else if (type instanceof ArrowType.Null) {
      refuseIf(depth > 1, path, "a nested field cannot be VOID. Cast it to a type");
      requireFormat(FileFormat.V2_0, format, path, field);
    } else if (type instanceof ArrowType.FixedSizeList) {
      ArrowType item = Fields.item(field).getType();
      boolean numeric =
          item instanceof ArrowType.Int
              || item instanceof ArrowType.FloatingPoint
              || item instanceof ArrowType.Decimal
              || item instanceof ArrowType.Bool;
      refuseIf(
          !numeric || Fields.item(field).getDictionary() != null,
          path,
          "a vector holds numbers or booleans. Leave it a list");
    } else if (field.getDictionary() != null || Fields.isJson(field)) {
      requireFormat(FileFormat.V2_0, format, path, field);
    }
  }

  private static void requireFormat(
      FileFormat needed, FileFormat format, String path, Field field) {
    refuseIf(
        format.isBefore(needed),
        path,
        "%s needs data_storage_version %s or later, not %s"
            .formatted(LanceTypeNames.describe(field), needed, format));
  }

  private static void refuseIf(boolean broken, String path, String why) {
    if (broken) {
      throw Refusal.invalidType("Column '%s' cannot be stored: %s.".formatted(path, why));
    }
  }
}
