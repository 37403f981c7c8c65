package dev.sparklance.engine.format;

import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.DeletionFile;
import dev.sparklance.table.RowLineage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Decodes and edits the fragments in a manifest. The field numbers are those of Lance's
 * table.proto.
 */
public final class FragmentMessages {
  public static final int DELETION_FILE = 3;
  public static final int ROW_IDS = 5;

  private static final int MANIFEST_FRAGMENTS = 2;
  private static final int ID = 1;
  static final int FILES = 2;
  static final int STORED_ROWS = 4;
  static final int UPDATED_AT = 7;
  static final int CREATED_AT = 9;

  private static final int FILE_NAME = 1;
  private static final int FILE_FIELDS = 2;
  private static final int FILE_COLUMNS = 3;
  private static final int FILE_MAJOR_VERSION = 4;
  private static final int FILE_MINOR_VERSION = 5;
  private static final int FILE_BYTES = 6;
  static final int BASE_ID = 7;

  private static final int DELETIONS_TYPE = 1;
  private static final int DELETIONS_READ_VERSION = 2;
  private static final int DELETIONS_ID = 3;
  private static final int DELETIONS_ROWS = 4;

  private FragmentMessages() {}

  public static List<UnknownFieldSet> of(UnknownFieldSet manifest) throws IOException {
    return Protobuf.children(manifest, MANIFEST_FRAGMENTS);
  }

  public static UnknownFieldSet replace(UnknownFieldSet manifest, List<UnknownFieldSet> fragments) {
    return Protobuf.withAll(manifest, MANIFEST_FRAGMENTS, fragments);
  }

  public static int id(UnknownFieldSet fragment) {
    return (int) Protobuf.number(fragment, ID);
  }

  static List<DataFragment> decode(UnknownFieldSet manifest) throws IOException {
    List<DataFragment> fragments = new ArrayList<>();
    for (UnknownFieldSet fragment : of(manifest)) {
      List<DataFile> files = new ArrayList<>();
      for (UnknownFieldSet file : Protobuf.children(fragment, FILES)) {
        files.add(dataFile(file));
      }
      fragments.add(
          new DataFragment(
              id(fragment),
              Protobuf.number(fragment, STORED_ROWS),
              List.copyOf(files),
              fragment.hasField(DELETION_FILE)
                  ? deletionFile(Protobuf.child(fragment, DELETION_FILE))
                  : null,
              new RowLineage(
                  sequence(fragment, ROW_IDS),
                  sequence(fragment, CREATED_AT),
                  sequence(fragment, UPDATED_AT))));
    }
    return List.copyOf(fragments);
  }

  private static DataFile dataFile(UnknownFieldSet file) throws IOException {
    return new DataFile(
        Protobuf.text(file, FILE_NAME),
        ints(file, FILE_FIELDS),
        ints(file, FILE_COLUMNS),
        (int) Protobuf.number(file, FILE_MAJOR_VERSION),
        (int) Protobuf.number(file, FILE_MINOR_VERSION),
        Protobuf.number(file, FILE_BYTES),
        Protobuf.optionalInt(file, BASE_ID));
  }

  private static DeletionFile deletionFile(UnknownFieldSet file) {
    return new DeletionFile(
        Protobuf.number(file, DELETIONS_ID),
        Protobuf.number(file, DELETIONS_READ_VERSION),
        Protobuf.number(file, DELETIONS_ROWS),
        Protobuf.number(file, DELETIONS_TYPE) != 0,
        Protobuf.optionalInt(file, BASE_ID));
  }

  private static int[] ints(UnknownFieldSet message, int field) throws IOException {
    return Protobuf.packed(message, field).stream().mapToInt(Long::intValue).toArray();
  }

  private static byte @Nullable [] sequence(UnknownFieldSet fragment, int field) {
    return fragment.hasField(field) ? Protobuf.bytes(fragment, field).toByteArray() : null;
  }
}
