package dev.sparklance.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexWriter;
import dev.sparklance.engine.index.JsonKeys;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.JsonPath;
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
    } else if ((index.isVector() || index.type().matches("fts|json"))
        && index.column().size() > 1) {
      remedy = Optional.of("It lies in a struct. Copy it to a column of its own");
    } else if (index.isVector()) {
      remedy =
          vectorRemedy(
              VectorField.require(snapshot.table(), field), VectorField.holdsBytes(field), index);
    } else if (index.type().matches("fts|ngram")) {
      remedy = isText(field) ? Optional.empty() : Optional.of("Give a plain string column");
    } else if (index.type().equals("label_list")) {
      remedy =
          Fields.isList(field) && isOrdered(Fields.item(field))
              ? Optional.empty()
              : Optional.of("Give an array of strings, numbers or other plain values");
    } else if (index.type().equals(IndexDefinition.JSON_INDEX)) {
      remedy = jsonRemedy(field, index);
    } else if (index.type().equals("rtree")) {
      // Only another client makes one, on a column that it knows for a geometry.
      remedy = Optional.empty();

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

  private static Optional<String> jsonRemedy(Field field, IndexDefinition index) {
    if (!Fields.isJson(field)) {
      return Optional.of(
          "Give a column of the Lance type json, or convert it with CALL system.set_type");
    }
    return JsonPath.ofIndex(JsonKeys.pathOf(index)).isPresent()
        ? Optional.empty()
        : Optional.of(
            "Give the value to index by its keys and positions, as in OPTIONS (path = '$.author.name'), not '%s'"
                .formatted(JsonKeys.pathOf(index)));
  }

  private static Optional<String> vectorRemedy(
      VectorField field, boolean holdsBytes, IndexDefinition index) {
    if (index.metric().equals("hamming") || field.floatBits() == 0) {
      return holdsBytes
              && !field.multi()
              && index.metric().equals("hamming")
              && index.type().endsWith("_flat")
          ? Optional.empty()
          : Optional.of(
              "Lance indexes floats by l2, cosine or dot, and single uint8 vectors by hamming, with"
                  + " ivf_flat or ivf_hnsw_flat. Give one of those, or convert it with CALL"
                  + " system.set_type");
    }
    if (index.type().equals("ivf_rq") && field.dimension() % Byte.SIZE != 0) {
      return Optional.of("ivf_rq needs a dimension that 8 divides. Use ivf_sq");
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
