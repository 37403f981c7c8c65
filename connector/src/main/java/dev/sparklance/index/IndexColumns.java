package dev.sparklance.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexWriter;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.table.ColumnNames;
import java.security.Timestamp;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.Decimal;

/** Which columns each type of index can be built on. */
public final class IndexColumns {
  private IndexColumns() {}

  /** The path as the table spells it. */
  public static List<String> resolve(Snapshot snapshot, List<String> typed) {
    return snapshot
        .schema()
        .spell(typed)
        .orElseThrow(
            () ->
                Refusal.columnNotFound(
                    snapshot.table(),
                    "there is no column '%s'. Give one of %s."
                        .formatted(
                            String.join(".", typed),
                            snapshot.schema().fields().stream().map(Field::getName).toList())));
  }

  public static boolean isText(Field field) {
    return (field.getType() instanceof ArrowType.Utf8
            || field.getType() instanceof ArrowType.LargeUtf8)
        && field.getDictionary() == null
        && !Fields.isJson(field);
  }

  static void requireSuited(Snapshot snapshot, IndexDefinition index) {
    Field field = snapshot.schema().find(index.column()).orElseThrow();
    Optional<String> remedy;
    if (!IndexWriter.canWrite(index.type())) {
      remedy = Optional.of("Build it with the client that created it");
    } else if (!snapshot.capabilities().canMaintain()) {
      remedy =
          Optional.of(
              "The table has the legacy format. Overwrite it with data_storage_version = 2.2"
                  + " first");
    } else if (!index.column().stream().allMatch(ColumnNames::isAddressable)) {
      remedy = Optional.of("Lance cannot spell its name. Rename it");
    } else if ((index.isVector() || index.isText()) && index.column().size() > 1) {
      remedy = Optional.of("It lies in a struct. Copy it to a column of its own");
    } else if (index.isVector()) {
      remedy = vectorRemedy(VectorField.require(snapshot.table(), field), index);
    } else if (index.isText()) {
      remedy = isText(field) ? Optional.empty() : Optional.of("Give a plain string column");
    } else {
      remedy =
          isOrdered(field)
              ? Optional.empty()
              : Optional.of(
                  "Give a column of plain numbers, strings, booleans, dates or timestamps");
    }
    if (remedy.isPresent()) {
      throw Refusal.invalidType(
          snapshot.table(),
          "the %s index '%s' cannot be built on column '%s', which is %s. %s."
              .formatted(
                  index.type(),
                  index.name(),
                  String.join(".", index.column()),
                  LanceTypeNames.describe(field),
                  remedy.get()));
    }
  }

  private static Optional<String> vectorRemedy(VectorField field, IndexDefinition index) {
    // lance-core takes the centroids that tasks share only as float32, and they must match the
    // column.
    if (field.floatBits() != Float.SIZE) {
      return Optional.of(
          "Spark indexes only float32 vectors. Convert it with CALL system.set_type, or index it"
              + " with another Lance client");
    }
    if (field.multi() && !index.metric().equals("cosine")) {
      return Optional.of("Lance indexes multivectors only with metric = 'cosine'");
    }
    int parts = index.number(IndexDefinition.SUB_VECTORS, 1);
    return field.dimension() % parts == 0
        ? Optional.empty()
        : Optional.of(
            "Give a num_sub_vectors that divides %d, not %d".formatted(field.dimension(), parts));
  }

  /** A filter on a dictionary with a bitmap index aborts the JVM, in other clients too. */
  private static boolean isOrdered(Field field) {
    return field.getDictionary() == null
        && !Fields.isBlob(field)
        && !Fields.isJson(field)
        && switch (field.getType().getTypeID()) {
          case Int,
              FloatingPoint,
              Decimal,
              Bool,
              Utf8,
              LargeUtf8,
              Binary,
              LargeBinary,
              FixedSizeBinary,
              Date,
              Timestamp,
              Time ->
              true;
          default -> false;
        };
  }
}
