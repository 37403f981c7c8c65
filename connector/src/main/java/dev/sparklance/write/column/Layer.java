package dev.sparklance.write.column;

import dev.sparklance.schema.Nesting;
import org.apache.arrow.vector.types.pojo.Field;

/** What one level of a nested column has held, in the current file. */
final class Layer {
  final boolean isList;

  /** A NULL of its own, and any slot without a value, as under a NULL struct. */
  boolean hasOwnNull;

  boolean hasAbsent;
  boolean hasEmpty;

  /** Its slots and the bytes in them, and for a list the slots that have no items. */
  long slots;

  long nullSlots;
  long bytes;
  long hollowSlots;

  Layer(Field field) {
    isList = Nesting.isList(field);
  }

  void endList(int items) {
    hasEmpty |= items == 0;
    hollowSlots += items == 0 ? 1 : 0;
  }

  void reset() {
    hasOwnNull = false;
    hasAbsent = false;
    hasEmpty = false;
    slots = 0;
    nullSlots = 0;
    bytes = 0;
    hollowSlots = 0;
  }
}
