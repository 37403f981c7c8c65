package dev.sparklance.engine.index;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.JsonPath;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a JSON index, which are the values at one path. lance-core 7 would sort the rows by
 * their whole documents, and so build a btree that loses rows. It would also fail on values of
 * mixed types.
 */
public record JsonKeys(Snapshot snapshot, List<String> column, JsonPath path, Type type)
    implements Serializable {
  /** The option under which a build tells its tasks the type. */
  public static final String TYPE = "key_type";

  private static final int BATCH_ROWS = 1024;
  private static final long MOST_SORTED_BYTES = 32 << 20;
  private static final int BYTES_PER_ENTRY = 100;

  /** The type that other clients expect of the keys: that of all values, or else their text. */
  public enum Type {
    NONE,
    BOOLEAN,
    WHOLE_NUMBER,
    NUMBER,
    TEXT;

    public Type with(Type other) {
      if (this == other || this == NONE || other == NONE) {
        return this == NONE ? other : this;
      }
      return EnumSet.of(this, other).equals(EnumSet.of(WHOLE_NUMBER, NUMBER)) ? NUMBER : TEXT;
    }
  }

  private record Entry(@Nullable Object key, long rowId) {}

  private interface Visitor {
    void visit(@Nullable UTF8String document, long rowId) throws Exception;
  }

  public static JsonKeys of(Snapshot snapshot, IndexDefinition index) {
    return new JsonKeys(
        snapshot,
        index.column(),
        JsonPath.ofIndex(pathOf(index)).orElseThrow(),
        Type.valueOf(index.options().getOrDefault(TYPE, Type.TEXT).toString()));
  }

  public static String pathOf(IndexDefinition index) {
    return index.options().getOrDefault(IndexDefinition.PATH, "").toString();
  }

  public Type typeIn(List<Integer> fragments) throws Exception {
    AtomicReference<Type> found = new AtomicReference<>(Type.NONE);
    forEachRow(
        fragments,
        (document, rowId) -> {
          if (document != null && found.get() != Type.TEXT) {
            found.accumulateAndGet(typeOf(valueIn(document)), Type::with);
          }
        });
    return Objects.requireNonNull(found.get());
  }

  /** Writes sorted runs of the keys of some fragments. */
  void write(BtreeParts parts, List<Integer> fragments) throws Exception {
    var reader = path.reader();
    List<Entry> run = new ArrayList<>();
    AtomicLong bytes = new AtomicLong();
    AtomicLong part = new AtomicLong(DataFragment.address(fragments.get(0), 0));
    forEachRow(
        fragments,
        (document, rowId) -> {
          UTF8String text = document == null ? null : reader.apply(document);
          run.add(new Entry(text == null ? null : keyOf(text), rowId));
          if (bytes.addAndGet(BYTES_PER_ENTRY + (text == null ? 0L : text.numBytes()))
              > MOST_SORTED_BYTES) {
            write(parts, part.getAndIncrement(), run);
            bytes.set(0);
          }
        });
    write(parts, part.get(), run);
  }

  private void write(BtreeParts parts, long part, List<Entry> run) throws Exception {
    run.sort(
        Comparator.comparing(
            Entry::key, Comparator.nullsFirst(TypeUtils.getInterpretedOrdering(sparkType()))));
    Iterator<List<Entry>> batches = ListUtils.partition(run, BATCH_ROWS).iterator();
    parts.write(
        part,
        arrowType(),
        batch -> {
          if (!batches.hasNext()) {
            return false;
          }
          List<Entry> entries = batches.next();
          for (int row = 0; row < entries.size(); row++) {
            set(batch.getVector(0), row, entries.get(row).key());
            ((UInt8Vector) batch.getVector(1)).setSafe(row, entries.get(row).rowId());
          }
          batch.setRowCount(entries.size());
          return true;
        });
    run.clear();
  }

  private static void set(FieldVector keys, int row, @Nullable Object key) {
    if (key instanceof UTF8String text) {
      ((VarCharVector) keys).setSafe(row, text.getBytes());
    } else if (key instanceof Long number) {
      ((BigIntVector) keys).setSafe(row, number);
    } else if (key instanceof Double number) {
      ((Float8Vector) keys).setSafe(row, number);
    } else if (key instanceof Boolean flag) {
      ((BitVector) keys).setSafe(row, flag ? 1 : 0);
    }
  }

  private ArrowType arrowType() {
    return switch (type) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case WHOLE_NUMBER -> new ArrowType.Int(Long.SIZE, true);
      case NUMBER -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case NONE, TEXT -> ArrowType.Utf8.INSTANCE;
    };
  }

  private DataType sparkType() {
    return switch (type) {
      case BOOLEAN -> DataTypes.BooleanType;
      case WHOLE_NUMBER -> DataTypes.LongType;
      case NUMBER -> DataTypes.DoubleType;
      case NONE, TEXT -> DataTypes.StringType;
    };
  }

  private Object keyOf(UTF8String text) {
    return switch (type) {
      case BOOLEAN -> (Object) Boolean.valueOf(text.toString());
      case WHOLE_NUMBER -> (Object) Long.valueOf(text.toString());
      // Adding zero makes one key of the two zeros, which Lance would sort apart.
      case NUMBER -> (Object) (Double.parseDouble(text.toString()) + 0.0);
      case NONE, TEXT -> text.copy();
    };
  }

  private JsonNode valueIn(UTF8String document) throws IOException {
    JsonNode value = IndexDefinition.JSON.readTree(document.getBytes());
    for (Serializable step : path.steps()) {
      value = step instanceof Integer position ? value.path(position) : value.path(step.toString());
    }
    return value;
  }

  private Type typeOf(JsonNode value) {
    // Spark gives NULL for a key whose value is null, but the text "null" for such an item.
    boolean isItem = path.steps().get(path.steps().size() - 1) instanceof Integer;
    if (value.isMissingNode() || (value.isNull() && !isItem)) {
      return Type.NONE;
    } else if (value.isNumber()) {
      return value.isIntegralNumber() && value.canConvertToLong() ? Type.WHOLE_NUMBER : Type.NUMBER;
    }
    return value.isBoolean() ? Type.BOOLEAN : Type.TEXT;
  }

  private void forEachRow(List<Integer> fragments, Visitor visitor) throws Exception {
    List<String> id = List.of(ColumnNames.ROW_ID);
    try (Batches batches =
        Batches.scan(
            snapshot, ScanRequest.of(List.of(column, id), Optional.of(fragments), BATCH_ROWS))) {
      while (batches.next()) {
        VariableWidthFieldVector documents = (VariableWidthFieldVector) batches.vector(column);
        UInt8Vector ids = (UInt8Vector) batches.vector(id);
        for (int row = 0; row < batches.rows(); row++) {
          visitor.visit(
              documents.isNull(row) ? null : UTF8String.fromBytes(documents.get(row)),
              ids.get(row));
        }
      }
    }
  }
}
