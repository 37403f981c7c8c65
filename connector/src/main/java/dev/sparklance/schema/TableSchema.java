package dev.sparklance.schema;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table's columns as Lance stores them. A stored field carries its id in its metadata, and a
 * dictionary has the type of its values.
 */
public final class TableSchema implements Serializable {
  private static final long serialVersionUID = 1;

  private transient Schema arrow;
  private transient Map<String, Field> byName;

  public TableSchema(List<Field> fields, Map<String, String> metadata) {
    arrow = new Schema(fields, metadata);
    byName = byName(fields);
  }

  public Schema arrow() {
    return arrow;
  }

  public List<Field> fields() {
    return arrow.getFields();
  }

  public Map<String, String> metadata() {
    return arrow.getCustomMetadata();
  }

  /** Every field at every depth. */
  public Stream<Field> flatten() {
    return fields().stream().flatMap(Fields::flatten);
  }

  /** The field at a path that passes through structs only. */
  public Optional<Field> find(List<String> path) {
    Optional<Field> field = Optional.ofNullable(byName.get(path.get(0)));
    for (String name : path.subList(1, path.size())) {
      field =
          field
              .filter(Fields::isPlainStruct)
              .flatMap(parent -> Fields.named(parent.getChildren(), name));
    }
    return field;
  }

  /** The path of the field with an id. */
  public Optional<List<String>> pathOf(int id) {
    return pathOf(fields(), id);
  }

  private static Optional<List<String>> pathOf(List<Field> fields, int id) {
    for (Field field : fields) {
      Optional<List<String>> below =
          Fields.id(field) == id ? Optional.of(List.of()) : pathOf(field.getChildren(), id);
      if (below.isPresent()) {
        return Optional.of(
            Stream.concat(Stream.of(field.getName()), below.get().stream()).toList());
      }
    }
    return Optional.empty();
  }

  /** Whether a field reads as NULL when a struct above it is. A required one holds a filler. */
  public boolean showsNullParents(List<String> path) {
    boolean nullableAbove = false;
    for (int length = 1; length <= path.size(); length++) {
      boolean nullable = find(path.subList(0, length)).map(Field::isNullable).orElse(false);
      if (nullableAbove && !nullable) {
        return false;
      }
      nullableAbove |= nullable;
    }
    return true;
  }

  public TableSchema withFields(List<Field> fields) {
    return new TableSchema(fields, metadata());
  }

  public TableSchema withoutIds() {
    return withFields(fields().stream().map(Fields::withoutIds).toList());
  }

  /** With the ids that Lance gives the fields of a table that it creates or replaces. */
  public TableSchema renumbered() {
    AtomicInteger next = new AtomicInteger();
    return withFields(
        withoutIds().fields().stream()
            .map(field -> Fields.numbered(field, next::getAndIncrement))
            .toList());
  }

  /** Whether files written for one schema are right for the other. Comments do not count. */
  public boolean storesLike(TableSchema other) {
    return layout().equals(other.layout());
  }

  private List<List<Object>> layout() {
    return flatten()
        .map(
            field ->
                List.<Object>of(
                    Fields.id(field),
                    field.getName(),
                    field.isNullable(),
                    field.getChildren().size(),
                    LanceTypeNames.describe(field),
                    field.getMetadata().getOrDefault(Fields.SPARK_TYPE, "")))
        .toList();
  }

  private static Map<String, Field> byName(List<Field> fields) {
    return fields.stream()
        .collect(Collectors.toMap(Field::getName, field -> field, (first, second) -> first));
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    // serializeAsMessage writes to a channel, which fails if the stop of a stream interrupts it.
    ByteBuffer message = MessageSerializer.serializeMetadata(arrow, IpcOption.DEFAULT);
    byte[] bytes = new byte[message.remaining()];
    message.get(bytes);
    out.writeObject(bytes);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    arrow =
        MessageSerializer.deserializeSchema(
            Message.getRootAsMessage(ByteBuffer.wrap((byte[]) in.readObject())));
    byName = byName(fields());
  }

  /**
   * A path through structs as this schema spells it. A name in the very case that was typed comes
   * first.
   */
  public Optional<List<String>> spell(List<String> typed) {
    List<String> path = new ArrayList<>();
    List<Field> level = fields();
    for (String name : typed) {
      List<Field> among = level;
      Field field =
          Fields.named(among, name)
              .or(
                  () ->
                      among.stream()
                          .filter(each -> each.getName().equalsIgnoreCase(name))
                          .findFirst())
              .orElse(null);
      if (field == null) {
        return Optional.empty();
      }
      path.add(field.getName());
      level = Fields.isPlainStruct(field) ? field.getChildren() : List.of();
    }
    return Optional.of(List.copyOf(path));
  }
}
