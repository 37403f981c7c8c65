package dev.sparklance.testing;

import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.DeletionFile;
import dev.sparklance.table.RowLineage;
import dev.sparklance.table.TableMetadata;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Versions of tables as plain values, for tests that need neither Spark nor storage. */
public final class Tables {
  public static final Options DEFAULTS = new Options(Map.of(), Map.of(), Map.of());

  public static final TableSchema SCHEMA =
      new TableSchema(
              List.of(
                  Fields.of("n", new ArrowType.Int(32, true), true),
                  Fields.of("s", ArrowType.Utf8.INSTANCE, true),
                  Fields.of("d", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE), true),
                  Fields.of(
                      "at",
                      new ArrowType.Timestamp(org.apache.arrow.vector.types.TimeUnit.SECOND, "UTC"),
                      true),
                  Fields.of(
                      "tags",
                      ArrowType.List.INSTANCE,
                      true,
                      Fields.of("item", ArrowType.Utf8.INSTANCE, true))),
              Map.of())
          .renumbered();

  private Tables() {}

  public static TableMetadata version(long number, List<DataFragment> fragments) {
    return version(number, FileFormat.V2_2, SCHEMA, fragments);
  }

  public static TableMetadata version(
      long number, FileFormat format, TableSchema schema, List<DataFragment> fragments) {
    return new TableMetadata(
        number,
        Instant.ofEpochSecond(number),
        format,
        false,
        Map.of(),
        () -> schema,
        () -> fragments);
  }

  public static DataFragment fragment(int id, long rows) {
    return new DataFragment(
        id,
        rows,
        List.of(
            new DataFile(id + ".lance", new int[] {0, 1}, new int[] {0, 1}, 2, 2, 8 * rows, null)),
        null,
        RowLineage.NONE);
  }

  /** A fragment with so many of its rows deleted. */
  public static DataFragment deleting(long rows, DataFragment fragment) {
    return new DataFragment(
        fragment.id(),
        fragment.storedRows(),
        fragment.dataFiles(),
        new DeletionFile(rows, 1, rows, false, null),
        RowLineage.NONE);
  }
}
