package dev.sparklance.engine.workaround;

import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.format.StoredIndex;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.sparkproject.spark_core.protobuf.CodedInputStream;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;
import org.sparkproject.spark_core.protobuf.WireFormat;

/**
 * Finds what a newer Lance has put in a manifest. lance-core 7 commits without a look at the writer
 * feature flags, and then leaves out every flag and field that it does not know.
 */
public final class UnknownFeatures {

  private static final long KNOWN_FLAGS = 0b11_1111;

  /** A message of lance-core 7's table.proto: its fields, and those that are messages again. */
  private record Shape(String name, IntPredicate knows, Map<Integer, Shape> parts) {
    Shape(String name, int lastField) {
      this(name, field -> field <= lastField, Map.of());
    }
  }

  private static final Shape INDEX = new Shape("an index", 10);
  private static final Shape DELETION_FILE =
      new Shape("a deletion file", field -> field <= 4 || field == 7, Map.of());
  private static final Shape FRAGMENT =
      new Shape(
          "a fragment",
          // No writer keeps a row's id or versions in a file of their own (6, 8 and 10) yet.
          field -> field <= 5 || field == 7 || field == 9,
          Map.of(2, new Shape("a data file", 7), 3, DELETION_FILE));
  private static final Shape MANIFEST =
      new Shape(
          "the manifest",
          field -> field <= 21,
          Map.of(
              1, new Shape("a column", 15),
              2, FRAGMENT,
              15, new Shape("the file format", 2),
              18, new Shape("a base path", 4)));

  private UnknownFeatures() {}

  public static List<String> of(UnknownFieldSet manifest, List<StoredIndex> indexes)
      throws IOException {
    Set<String> found = new TreeSet<>();
    long flags = Protobuf.number(manifest, Manifest.WRITER_FLAGS) & ~KNOWN_FLAGS;
    if (flags != 0) {
      found.add("the feature flag " + Long.toUnsignedString(flags));
    }
    collect(manifest.toByteString().newCodedInput(), MANIFEST, found);
    for (StoredIndex index : indexes) {
      collect(index.message().toByteString().newCodedInput(), INDEX, found);
    }
    return List.copyOf(found);
  }

  /** Builds no object for a fragment, since each commit walks them all. */
  private static void collect(CodedInputStream in, Shape shape, Set<String> found)
      throws IOException {
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int field = WireFormat.getTagFieldNumber(tag);
      Shape part = shape.parts().get(field);
      if (part != null) {
        int outer = in.pushLimit(in.readRawVarint32());
        collect(in, part, found);
        in.popLimit(outer);
      } else {
        in.skipField(tag);
        if (!shape.knows().test(field)) {
          found.add("field %d of %s".formatted(field, shape.name()));
        }
      }
    }
  }
}
