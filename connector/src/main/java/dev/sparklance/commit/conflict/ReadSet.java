package dev.sparklance.commit.conflict;

import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.util.List;

/** The rows that a statement's outcome depends on. */
public interface ReadSet {
  ReadSet EVERYTHING = (version, fragments) -> DataFragment.liveRows(fragments);

  ReadSet NOTHING =
      new ReadSet() {
        @Override
        public long countIn(TableMetadata version, List<DataFragment> fragments) {
          return 0;
        }

        @Override
        public boolean isRewrittenIn(
            TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
          return false;
        }
      };

  /** How many of these fragments' rows belong to the set. */
  long countIn(TableMetadata version, List<DataFragment> fragments);

  /** Whether a row of the set has been deleted, from a fragment that both versions have. */
  default boolean isDeletedIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    return countIn(before, List.of(fragment.before())) != countIn(after, List.of(fragment.after()));
  }

  /** Whether a row of the set may have other values, in a fragment whose files have changed. */
  default boolean isRewrittenIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    return true;
  }

  /** The rows of both sets. One that is in both counts twice. */
  default ReadSet and(ReadSet other) {
    ReadSet first = this;
    return new ReadSet() {
      @Override
      public long countIn(TableMetadata version, List<DataFragment> fragments) {
        return first.countIn(version, fragments) + other.countIn(version, fragments);
      }

      @Override
      public boolean isRewrittenIn(
          TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
        return first.isRewrittenIn(before, after, fragment)
            || other.isRewrittenIn(before, after, fragment);
      }
    };
  }
}
