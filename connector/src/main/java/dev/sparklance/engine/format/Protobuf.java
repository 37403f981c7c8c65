package dev.sparklance.engine.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.CodedInputStream;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** Reads and sets the fields of Lance's messages by number. An absent field has its default. */
public final class Protobuf {
  private Protobuf() {}

  public static long number(UnknownFieldSet message, int field) {
    List<Long> values = message.getField(field).getVarintList();
    return values.isEmpty() ? 0 : values.get(0);
  }

  public static ByteString bytes(UnknownFieldSet message, int field) {
    List<ByteString> values = message.getField(field).getLengthDelimitedList();
    return values.isEmpty() ? ByteString.EMPTY : values.get(0);
  }

  public static String text(UnknownFieldSet message, int field) {
    return bytes(message, field).toStringUtf8();
  }

  public static UnknownFieldSet child(UnknownFieldSet message, int field) throws IOException {
    return UnknownFieldSet.parseFrom(bytes(message, field));
  }

  public static List<UnknownFieldSet> children(UnknownFieldSet message, int field)
      throws IOException {
    List<UnknownFieldSet> children = new ArrayList<>();
    for (ByteString bytes : message.getField(field).getLengthDelimitedList()) {
      children.add(UnknownFieldSet.parseFrom(bytes));
    }
    return children;
  }

  /** The values of a repeated field of numbers. */
  public static List<Long> packed(UnknownFieldSet message, int field) throws IOException {
    List<Long> numbers = new ArrayList<>();
    for (CodedInputStream in = bytes(message, field).newCodedInput(); !in.isAtEnd(); ) {
      numbers.add(in.readUInt64());
    }
    return numbers;
  }

  /** A map whose keys are strings, and whose values are strings or their bytes. */
  static Map<String, String> map(UnknownFieldSet message, int field) throws IOException {
    Map<String, String> entries = new HashMap<>();
    children(message, field).forEach(entry -> entries.put(text(entry, 1), text(entry, 2)));
    return entries;
  }

  static UnknownFieldSet withMap(UnknownFieldSet message, int field, Map<String, String> entries) {
    return withAll(
        message,
        field,
        entries.entrySet().stream()
            .map(
                entry ->
                    UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(1, ByteString.copyFromUtf8(entry.getKey()))
                        .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(entry.getValue()))
                        .build())
            .toList());
  }

  static @Nullable Integer optionalInt(UnknownFieldSet message, int field) {
    return message.hasField(field) ? (int) number(message, field) : null;
  }

  /** The message with these values in place of all those of a repeated field. */
  public static UnknownFieldSet withAll(
      UnknownFieldSet message, int field, List<UnknownFieldSet> children) {
    UnknownFieldSet.Field.Builder values = UnknownFieldSet.Field.newBuilder();
    children.forEach(child -> values.addLengthDelimited(child.toByteString()));
    return message.toBuilder().addField(field, values.build()).build();
  }

  static UUID uuid(UnknownFieldSet message, int field) throws IOException {
    ByteBuffer bytes = bytes(child(message, field), 1).asReadOnlyByteBuffer();
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  public static UnknownFieldSet holding(int field, UnknownFieldSet child) {
    return with(UnknownFieldSet.getDefaultInstance(), field, child);
  }

  public static UnknownFieldSet with(UnknownFieldSet message, int field, UnknownFieldSet child) {
    return message.toBuilder()
        .addField(
            field,
            UnknownFieldSet.Field.newBuilder().addLengthDelimited(child.toByteString()).build())
        .build();
  }

  public static UnknownFieldSet with(UnknownFieldSet message, int field, long number) {
    return message.toBuilder()
        .addField(field, UnknownFieldSet.Field.newBuilder().addVarint(number).build())
        .build();
  }

  /** Whether a message has no field but these. A later one might change what they mean. */
  public static boolean hasOnly(UnknownFieldSet message, Integer... fields) {
    return List.of(fields).containsAll(message.asMap().keySet());
  }
}
