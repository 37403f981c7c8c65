package dev.sparklance.engine.workaround.page;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What a file asks of Lance for the pages of a top-level column. A miniblock page is a series of
 * compressed chunks, and a full-zip page has each value beside its level.
 */
enum PageLayout {
  /** Miniblock for values of under 256 bytes, and else full-zip. */
  BY_WIDTH,
  MINIBLOCK,
  FULLZIP;

  private static final String KEY = "lance-encoding:structural-encoding";

  /** The layouts to try for a column, best first. */
  static List<PageLayout> choicesFor(Field column) {
    String declared = column.getMetadata().getOrDefault(KEY, "").toUpperCase(Locale.ROOT);
    // Lists under NULL structs need far more pages in full-zip.
    boolean listUnderStruct = Fields.flatten(column).anyMatch(Nesting::isNullableStructAboveList);
    return Stream.of(
            Stream.of(MINIBLOCK).filter(unused -> listUnderStruct),
            Stream.of(values()).filter(layout -> layout.name().equals(declared)),
            Stream.of(values()))
        .flatMap(layouts -> layouts)
        .distinct()
        .toList();
  }

  Field applyTo(Field column) {
    return switch (this) {
      case BY_WIDTH -> Fields.withMetadata(column, metadata -> metadata.remove(KEY));
      case MINIBLOCK -> Fields.with(column, KEY, "miniblock");
      // A page for which Lance makes a dictionary is always miniblock.
      case FULLZIP ->
          Fields.transform(
              Fields.with(column, KEY, "fullzip"),
              field ->
                  Fields.with(field, "lance-encoding:dict-divisor", Long.toString(Long.MAX_VALUE)));
    };
  }
}
