package dev.sparklance.engine.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A branch's version, as the table that it started from will have it once the branch's own files
 * are copied there. lance-core has no operation that does this.
 */
public record BranchManifest(Manifest branch) {
  private static final long HAS_BASE_PATHS_FLAG = 16;

  private static final List<Integer> TAKEN_OVER =
      List.of(
          Manifest.FIELDS,
          Manifest.SCHEMA_METADATA,
          Manifest.NEXT_ROW_ID,
          Manifest.DATA_FORMAT,
          Manifest.TABLE_METADATA);

  List<StoredIndex> indexes() {
    return branch.indexes();
  }

  /** {@code parent} is the manifest of the version that is being made. */
  UnknownFieldSet into(UnknownFieldSet parent) throws IOException {
    UnknownFieldSet.Builder content = parent.toBuilder();
    TAKEN_OVER.forEach(field -> content.addField(field, branch.message().getField(field)));
    UnknownFieldSet manifest = content.build();
    for (int flags : List.of(Manifest.READER_FLAGS, Manifest.WRITER_FLAGS)) {
      manifest =
          Protobuf.with(
              manifest,
              flags,
              (Protobuf.number(branch.message(), flags) & ~HAS_BASE_PATHS_FLAG)
                  | (Protobuf.number(parent, flags) & HAS_BASE_PATHS_FLAG));
    }
    long lastFragment = branch.nextFragmentId() - 1L;
    if (lastFragment >= Protobuf.number(parent, Manifest.MAX_FRAGMENT_ID)) {
      manifest = Protobuf.with(manifest, Manifest.MAX_FRAGMENT_ID, lastFragment);
    }
    List<UnknownFieldSet> fragments = new ArrayList<>();
    for (UnknownFieldSet fragment : FragmentMessages.of(branch.message())) {
      fragments.add(fragmentInParent(fragment, Protobuf.number(parent, Manifest.VERSION)));
    }
    return FragmentMessages.replace(manifest, fragments);
  }

  StoredIndex inParent(StoredIndex index, UnknownFieldSet parent) {
    long builtOn =
        Math.min(
            Protobuf.number(index.message(), StoredIndex.BUILT_ON),
            Protobuf.number(parent, Manifest.VERSION));
    return new StoredIndex(
        index.id(),
        index.fieldIds(),
        index.fragmentIds(),
        Protobuf.with(
            fileInParent(index.message(), StoredIndex.BASE), StoredIndex.BUILT_ON, builtOn));
  }

  /**
   * The branch's version numbers mean nothing in the parent, so its rows count as written in {@code
   * version}.
   */
  private UnknownFieldSet fragmentInParent(UnknownFieldSet stored, long version)
      throws IOException {
    List<UnknownFieldSet> files = Protobuf.children(stored, FragmentMessages.FILES);
    UnknownFieldSet fragment =
        Protobuf.withAll(
            stored,
            FragmentMessages.FILES,
            files.stream().map(file -> fileInParent(file, FragmentMessages.BASE_ID)).toList());
    if (stored.hasField(FragmentMessages.DELETION_FILE)) {
      fragment =
          Protobuf.with(
              fragment,
              FragmentMessages.DELETION_FILE,
              fileInParent(
                  Protobuf.child(stored, FragmentMessages.DELETION_FILE),
                  FragmentMessages.BASE_ID));
    }
    long own = files.stream().filter(file -> !file.hasField(FragmentMessages.BASE_ID)).count();
    if (own == 0 || !stored.hasField(FragmentMessages.ROW_IDS)) {
      return fragment;
    }
    UnknownFieldSet now =
        RowVersions.uniform(Protobuf.number(stored, FragmentMessages.STORED_ROWS), version);
    fragment = Protobuf.with(fragment, FragmentMessages.UPDATED_AT, now);
    return own == files.size()
        ? Protobuf.with(fragment, FragmentMessages.CREATED_AT, now)
        : fragment;
  }

  /** A branch keeps the base paths of its parent under the same ids, and adds the parent itself. */
  private UnknownFieldSet fileInParent(UnknownFieldSet file, int baseField) {
    return branch.sources().lastKey().equals(Protobuf.optionalInt(file, baseField))
        ? file.toBuilder().clearField(baseField).build()
        : file;
  }
}
