package dev.sparklance.engine;

import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.storage.TableRef;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/**
 * Notes in a table's directory that a user chose the place, for a namespace that cannot remember
 * it. The note is an empty table, the one thing that lance-core can make and find on every store.
 */
public final class ExternalMark {
  static final String FOLDER = "_external";

  private ExternalMark() {}

  public static boolean isOn(TableRef table) {
    return Snapshot.findLatest(mark(table)).isPresent();
  }

  public static void put(TableRef table) {
    if (isOn(table)) {
      return;
    }
    TableRef mark = mark(table);
    Schema schema = new Schema(List.of(Field.nullable("external", ArrowType.Bool.INSTANCE)));
    table.call(
        "mark as external the",
        () -> {
          Dataset.write()
              .allocator(Native.allocator())
              .uri(mark.location().uri())
              .schema(schema)
              .storageOptions(mark.storageMap())
              .execute()
              .close();
          return mark;
        });
    FileModes.followUmask(table.location(), List.of(FOLDER));
  }

  private static TableRef mark(TableRef table) {
    return new TableRef(table.name(), table.location().child(FOLDER), table.storage());
  }
}
