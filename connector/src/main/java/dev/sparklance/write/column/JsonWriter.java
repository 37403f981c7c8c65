package dev.sparklance.write.column;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Jsonb;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.unsafe.types.UTF8String;

/** JSON text, checked and stored as Lance's JSONB. */
final class JsonWriter extends BytesWriter {
  JsonWriter(Target target) {
    super(target);
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    UTF8String text = row.getUTF8String(ordinal);
    requireValid(text);
    byte[] jsonb;
    try {
      jsonb = Jsonb.fromText(text.toString());
    } catch (Refusal e) {
      throw target.refusal(
          "'" + text + "'", e.getMessage() + ". Correct it, or use a STRING column");
    }
    put(jsonb);
  }
}
