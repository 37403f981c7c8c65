package dev.sparklance.engine.format;

import dev.sparklance.error.LanceException;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.TypeSpec;
import dev.sparklance.storage.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.VectorTrainer;

/**
 * Reads a version's schema. lance-core has no call that does it whole and safely: {@code getSchema}
 * hides field ids and dictionaries and aborts the JVM on a zone like +05:30, and {@code
 * getLanceSchema} throws on dictionaries. So the first look is at an outline of the schema, which
 * lance-core prints, with no I/O, when it is asked to train on a column that is not there.
 */
public final class StoredSchema {
  private static final String NO_COLUMN = "_rowid";
  private static final Pattern OFFSET_ZONE =
      Pattern.compile("name=([^(]*), type=[a-z_:]*timestamp:\\w+:([+-]\\d+:\\d\\d)");
  private static final Pattern ID = Pattern.compile("Field\\(id=(-?\\d+), name=");
  private static final Pattern TYPE =
      Pattern.compile(
          ", type=([^,)]*)(?:, dictionary=Dictionary \\{(?s:.*?) \\})?(, children=\\[)?");

  private final String outline;
  private int position;

  private StoredSchema(String outline) {
    this.outline = outline;
  }

  public static TableSchema read(TableRef table, Dataset dataset) {
    String outline = outline(dataset);
    Matcher zone = OFFSET_ZONE.matcher(outline);
    if (zone.find()) {
      throw new LanceException(
          "Lance table %s cannot be opened: column '%s' has the time zone %s, and lance-core 7 cannot read a zone with a colon. Cast the column to UTC or a named zone with the client that wrote it."
              .formatted(table, zone.group(1), zone.group(2)),
          null);
    }
    Schema schema = dataset.getSchema();
    return new TableSchema(
        new StoredSchema(outline).complete(schema.getFields()), schema.getCustomMetadata());
  }

  private static String outline(Dataset dataset) {
    try {
      VectorTrainer.trainIvfCentroids(
          dataset, NO_COLUMN, new IvfBuildParams.Builder().setNumPartitions(1).build());
    } catch (RuntimeException e) {
      if (String.valueOf(e.getMessage()).contains("does not exist in schema")) {
        return String.valueOf(e.getMessage());
      }
      throw e;
    }
    throw new IllegalStateException("lance-core trained on the column " + NO_COLUMN);
  }

  private List<Field> complete(List<Field> fields) {
    List<Field> completed = new ArrayList<>();
    for (Field field : fields) {
      String id = next(ID).group(1);
      position += field.getName().length();
      Matcher type = next(TYPE);
      Field typed =
          type.group(1).startsWith("dict:")
              ? dictionary(field, Integer.parseInt(id), type.group(1))
              : field;
      // A vector's items have no field of their own.
      List<Field> children =
          type.group(2) == null ? field.getChildren() : complete(field.getChildren());
      completed.add(Fields.with(Fields.withChildren(typed, children), Fields.ID, id));
    }
    return completed;
  }

  private static Field dictionary(Field keys, int id, String logicalType) {
    String[] parts = logicalType.split(":", -1);
    String values =
        Map.of("float", "float32", "double", "float64", "halffloat", "float16")
            .getOrDefault(parts[1], parts[1]);
    DictionaryEncoding encoding = new DictionaryEncoding(id, false, (ArrowType.Int) keys.getType());
    FieldType type =
        new FieldType(
            keys.isNullable(),
            LanceTypeNames.scalar(TypeSpec.of(values)),
            encoding,
            keys.getMetadata());
    return new Field(keys.getName(), type, List.of());
  }

  private Matcher next(Pattern pattern) {
    Matcher matcher = pattern.matcher(outline);
    if (!matcher.find(position)) {
      throw new IllegalStateException("The schema's outline ends early: " + outline);
    }
    position = matcher.end();
    return matcher;
  }
}
