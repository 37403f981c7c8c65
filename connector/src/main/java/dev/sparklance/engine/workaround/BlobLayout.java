package dev.sparklance.engine.workaround;

import dev.sparklance.engine.file.ReadBack;
import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * How blobs are laid out in the files that we write. lance-core 7's own blob writer stores a NULL
 * as an empty blob, and cannot write one inside a struct. So we write each blob column's
 * descriptors ourselves, as the packed struct that they are. The payloads of a batch go, end to
 * end, into one value of an extra blob column, which makes Lance append them to the data file's
 * first pack. That column is then left out of the table.
 */
public final class BlobLayout {
  /** The kinds of descriptor. */
  public static final int INLINE = 0;

  public static final int PACKED = 1;
  public static final int EXTERNAL = 3;

  public static final int PACK_ID = 1;

  /** Lance would keep a shorter value inside the data file. */
  public static final int LEAST_PACKED_BYTES = 64 * 1024 + 1;

  /** Above this, Lance would start another pack, or give a value a file of its own. */
  public static final long NEVER_REACHED = 1L << 60;

  public static final List<Field> DESCRIPTOR =
      List.of(
          Fields.of("kind", new ArrowType.Int(8, false), false),
          Fields.of("position", new ArrowType.Int(64, false), false),
          Fields.of("size", new ArrowType.Int(64, false), false),
          Fields.of("blob_id", new ArrowType.Int(32, false), false),
          Fields.of("blob_uri", ArrowType.Utf8.INSTANCE, false));

  private BlobLayout() {}

  public static boolean appliesTo(TableSchema schema) {
    return schema.flatten().anyMatch(Fields::isBlobV2);
  }

  /**
   * The positions of the columns, in the order in which a file has them. Those with blobs come
   * last, as {@link ReadBack} cannot reach what follows one.
   */
  public static int[] columnOrder(TableSchema schema) {
    return IntStream.range(0, schema.fields().size())
        .boxed()
        .sorted(
            Comparator.comparing(
                column -> Fields.flatten(schema.fields().get(column)).anyMatch(Fields::isBlobV2)))
        .mapToInt(column -> column)
        .toArray();
  }

  /** The schema of the batches that make a file for {@code schema}. */
  public static Schema physical(TableSchema schema) {
    if (!appliesTo(schema)) {
      return schema.arrow();
    }
    AtomicInteger spareIds =
        new AtomicInteger(schema.flatten().mapToInt(Fields::id).max().orElseThrow());
    Field payloads =
        Fields.with(
            Fields.blob("_blob_payloads_", true),
            "lance-encoding:blob-dedicated-size-threshold",
            Long.toString(NEVER_REACHED));
    List<Field> fields =
        Stream.concat(
                Arrays.stream(columnOrder(schema))
                    .mapToObj(schema.fields()::get)
                    .map(field -> Fields.transform(field, BlobLayout::descriptors)),
                Stream.of(payloads))
            .map(field -> Fields.numbered(field, spareIds::incrementAndGet))
            .toList();
    return new Schema(fields, schema.metadata());
  }

  /**
   * Makes the positions in a batch's descriptors, which count from its first payload, count from
   * the start of a pack that already has {@code packBytes}. Returns the bytes that the batch adds.
   */
  public static long place(TableSchema schema, List<FieldData> columns, long packBytes) {
    if (!appliesTo(schema)) {
      return 0;
    }
    columns.forEach(column -> shiftPositions(column, packBytes));
    return columns.get(columns.size() - 1).children().get(0).buffers().get(2).readableBytes();
  }

  private static void shiftPositions(FieldData data, long bytes) {
    List<String> names = data.children().stream().map(child -> child.field().getName()).toList();
    if (!Nesting.isPacked(data.field())
        || !names.equals(DESCRIPTOR.stream().map(Field::getName).toList())) {
      data.children().forEach(child -> shiftPositions(child, bytes));
      return;
    }
    ArrowBuf kinds = data.children().get(0).buffers().get(1);
    ArrowBuf positions = data.children().get(1).buffers().get(1);
    for (long slot = 0; slot < data.length(); slot++) {
      if (kinds.getByte(slot) == PACKED) {
        positions.setLong(slot * Long.BYTES, positions.getLong(slot * Long.BYTES) + bytes);
      }
    }
  }

  /** A fragment just written for {@code schema}, without the fields that are not the table's. */
  public static DataFragment visible(DataFragment fragment, TableSchema schema) {
    if (!appliesTo(schema)) {
      return fragment;
    }
    Set<Integer> ids = schema.flatten().map(Fields::id).collect(Collectors.toSet());
    DataFile file = fragment.dataFiles().get(0);
    int[] kept =
        IntStream.range(0, file.fieldIds().length)
            .filter(i -> ids.contains(file.fieldIds()[i]))
            .toArray();
    return fragment.withFiles(
        List.of(
            file.withFields(
                Arrays.stream(kept).map(i -> file.fieldIds()[i]).toArray(),
                Arrays.stream(kept).map(i -> file.columnIndices()[i]).toArray())));
  }

  private static Field descriptors(Field field) {
    if (!Fields.isBlobV2(field)) {
      return field;
    }
    Map<String, String> metadata =
        Map.of(Fields.ID, Integer.toString(Fields.id(field)), "lance-encoding:packed", "true");
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), ArrowType.Struct.INSTANCE, null, metadata),
        DESCRIPTOR);
  }
}
