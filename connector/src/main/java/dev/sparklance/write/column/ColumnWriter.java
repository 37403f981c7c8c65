package dev.sparklance.write.column;

import dev.sparklance.option.FileFormat;
import java.util.BitSet;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.types.UTF8String;

/** Fills one field's Arrow buffers from Spark's rows, and refuses what the field cannot hold. */
abstract class ColumnWriter {
  final Target target;

  private final BitSet nulls = new BitSet();
  private int count;

  ColumnWriter(Target target) {
    this.target = target;
  }

  final void write(SpecializedGetters row, int ordinal) {
    if (row.isNullAt(ordinal)) {
      writeNull();
    } else {
      writeValue(row, ordinal);
      count++;
    }
  }

  final void writeNull() {
    refuseUnstorableNull();
    writeAbsent();
  }

  /** A binary value's bytes, which are not copied out of a row that holds them end to end. */
  static UTF8String bytesOf(SpecializedGetters row, int ordinal) {
    return row instanceof UnsafeRow || row instanceof UnsafeArrayData
        ? row.getUTF8String(ordinal)
        : UTF8String.fromBytes(row.getBinary(ordinal));
  }

  /** Writes a list's items. */
  void writeAll(ArrayData items) {
    for (int i = 0; i < items.numElements(); i++) {
      write(items, i);
    }
  }

  /** Fills a slot that has no value: with a null, or with a filler if the field allows no null. */
  final void writeAbsent() {
    if (target.field().isNullable()) {
      nulls.set(count);
    }
    writeFillers(1);
  }

  /** Fills slots that nothing will read. */
  final void writeFillers(int slots) {
    for (int i = 0; i < slots; i++) {
      writeFiller();
      count++;
    }
  }

  /** The slots filled in this batch. */
  final int count() {
    return count;
  }

  final void countWritten(int slots) {
    count += slots;
  }

  /** Adds this batch's buffers to the builder, in the order of Arrow's format, and starts anew. */
  final void drain() {
    target.batch().addNode(count, nulls.cardinality());
    if (!(target.field().getType() instanceof ArrowType.Null)) {
      int bits = nulls.isEmpty() ? 0 : count;
      nulls.flip(0, bits);
      target.batch().add(nulls, bits);
      drainValues();
    }
    nulls.clear();
    count = 0;
  }

  abstract void writeValue(SpecializedGetters row, int ordinal);

  abstract void writeFiller();

  abstract void drainValues();

  private void refuseUnstorableNull() {
    if (!target.field().isNullable()) {
      throw target.refusal("NULL", "it is NOT NULL. Give it a value, or filter such rows out");
    }
    if (target.batch().format == FileFormat.LEGACY && !(this instanceof BytesWriter)) {
      throw target.refusal(
          "NULL", "the legacy format would store a zero. Use data_storage_version 2.2");
    }
    if (target.batch().format == FileFormat.V2_0 && this instanceof StructWriter) {
      throw target.refusal(
          "NULL", "format 2.0 would store a struct of NULLs. Use data_storage_version 2.2");
    }
  }
}
