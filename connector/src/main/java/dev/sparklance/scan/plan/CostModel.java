package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;

/**
 * Every threshold by which a read chooses its method. None changes a result. The constants are
 * ratios, widths and bounds on memory. The methods are the sizes at which a table counts as large.
 *
 * @param divisor shrinks those sizes, so that a test reaches every path with few rows
 */
public record CostModel(int divisor) {
  // Pushdown

  /** Further predicates of one scan are left to Spark. */
  public static final int MOST_FILTERS = 200;

  /** Lance sorts in memory, so a longer top-N is left to Spark, which can spill. */
  public static final int MOST_TOP_N = 100_000;

  /** Without an index, a longer list of join keys costs Lance more than it saves Spark. */
  public static final int MOST_UNINDEXED_KEYS = 2_000;

  /** Each scan that takes runtime filters can double the size of a plan. */
  public static final int MOST_RUNTIME_FILTERED_SCANS = 4;

  // Join keys. Costs count the rows of a key column that are decoded and tested in the same time

  /** What a row costs that reaches a join, between a lookup in a broadcast and a shuffle. */
  public static final int ROWS_PER_JOINED_ROW = 8;

  /**
   * A whole table's keys may just be sparse, unless the other table has room for this many times
   * more.
   */
  public static final int UNFILTERED_KEY_GAPS = 16;

  /**
   * What a small table saves by passing keys on is less certain, and counts this many times less.
   */
  public static final int ONWARD_DISCOUNT = 64;

  // Pruning by index

  /** With more matches than one row in this many, most tasks have work anyway. */
  public static final int ROWS_PER_INDEX_MATCH = 10;

  public static final int MOST_INDEX_MATCHES = 2_000_000;

  /** With more of an index's pages at a MIN or MAX, reading their rows is a job for executors. */
  public static final int MOST_EXTREME_PAGES = 4;

  // Splits

  /** What Spark spends on a row, however narrow it is. */
  public static final long LEAST_ROW_BYTES = 16;

  /**
   * On an object store, a split's stored bytes count, but for no less than this part of its decoded
   * ones.
   */
  public static final int MOST_SPLIT_COMPRESSION = 4;

  // Access paths

  /** Fetching a row by id costs about as much as decoding this many in a scan. */
  public static final int ROWS_PER_FETCH = 2_000;

  /** Beyond this width, Lance saves more by skipping rows than its filter costs. */
  public static final int NARROW_ROW_BYTES = 256;

  /** Above this share of rows that pass a filter, it pays to decode all rows. */
  public static final double MANY_PASS = 0.04;

  /** Above this share, it pays to let Spark do the filtering. */
  public static final double MOST_PASS = 0.6;

  // Deleted rows. Costs count the rows that Lance masks in the same time

  public static final int MASK_OBJECT_STORE_FACTOR = 30;

  /** What the gap that a deleted row leaves costs Lance in each column. */
  public static final long GAP_COST = 5;

  // Batches

  public static final long BATCH_BYTES = 6 << 20;

  /** What a batch may hold beside the largest page, which may be a single row. */
  public static final long MOST_BATCH_BYTES = 24 << 20;

  /**
   * What lance-core may reserve for a batch and never touch. The JVM aborts if Linux refuses it.
   */
  public static final long MOST_RESERVED_BYTES = 1 << 30;

  /** What one scan or fetch may gather, if a filter or a list of ids picks just the wide rows. */
  public static final long MOST_GATHERED_BYTES = 128 << 20;

  /** The most rows that are fetched at once without sampling their width. */
  public static final int UNSAMPLED_ROWS = 64;

  /** The most rows that are read at once without a look at their file's pages. */
  public static final int UNINSPECTED_ROWS = 4;

  /** A footer costs an object store two requests, one after the other. */
  public static final int MOST_REMOTE_FOOTERS = 8;

  public static final int SAMPLED_FRAGMENTS = 8;

  public static final int SAMPLES_PER_FRAGMENT = 3;

  /** Rows this wide on disk are too costly to sample. */
  public static final long UNSAMPLED_ROW_BYTES = 64 << 10;

  public static final int ASSUMED_COMPRESSION = 2;

  public static final long LEAST_VARIABLE_BYTES = 16;

  /** No file that a table lists shows how large its blobs are. */
  public static final long ASSUMED_BLOB_BYTES = 64 << 10;

  // Statistics

  /**
   * The rows that are sampled to learn whether a filter makes a table small enough to broadcast.
   */
  public static final int SIZE_SAMPLES = 400;

  /** The sample cannot show that a filter keeps less than one row in this many. */
  public static final int MOST_SAMPLED_SHRINKING = 64;

  public static final long MOST_SAMPLED_ROW_BYTES = 1 << 10;

  /** A sample of more opens a file for nearly every row. */
  public static final int MOST_SAMPLED_FRAGMENTS = 64;

  /**
   * Unless Spark's cost-based optimizer is on, it gets no column statistics that take more bounds
   * to work out.
   */
  public static final int MOST_UNASKED_BOUNDS = 20_000;

  // Lookups on the driver

  /** Lance searches this much of a local table in the time that Spark takes to run an empty job. */
  public static final long MOST_SEARCHED_BYTES = 32 << 20;

  public static final int SEARCH_OBJECT_STORE_FACTOR = 4;

  public static final int MOST_SEARCHED_FRAGMENTS = 32;

  public static final long MOST_LOOKUP_BYTES = 8 << 20;

  // Aggregation

  /** Lance cannot spill, so it gets no more rows at once than would fit if each were a group. */
  public static final long MOST_GROUP_BYTES = 256 << 20;

  public static final long HASH_ENTRY_BYTES = 48;

  public static CostModel of(Options options) {
    return new CostModel(options.get(Settings.COST_MODEL_DIVISOR));
  }

  /**
   * From this size on, Spark checks a bound on narrow rows too, as it does so faster than Lance.
   */
  public long largeTableRows() {
    return scaled(250_000);
  }

  /**
   * The driver goes through at least this many matches, and at most {@link #MOST_INDEX_MATCHES}.
   */
  public long fewIndexMatches() {
    return scaled(10_000);
  }

  /** What opening a fragment costs, as bytes read. */
  public long fragmentOpenBytes() {
    return scaled(64 << 10);
  }

  /** The least work that is worth a task. */
  public long leastSplitBytes() {
    return scaled(512 << 10);
  }

  /**
   * What an object store sends in the time of a scan's first requests, which follow one another. A
   * second scan must save or take over more than that.
   */
  public long storeDelayBytes() {
    return scaled(5 << 20);
  }

  /** Up to this many matches are fetched by id, however small the range that holds them. */
  public long fewRows() {
    return scaled(256);
  }

  /** What masking them ourselves costs at first: a second handle on the version. */
  public long maskOpenCost() {
    return scaled(100_000);
  }

  /** What reading each deletion file costs us. */
  public long maskFileCost() {
    return scaled(10_000);
  }

  /** Lance holds about 100 bytes for each gap in each column, from the start of a scan. */
  public long mostGaps() {
    return scaled(500_000);
  }

  public long mostBatchRows() {
    return scaled(32_768);
  }

  /** What the groups of a task that aggregates decoded columns may take of the heap. */
  public long mostHeapGroupBytes() {
    return scaled(48 << 20);
  }

  /** Spark aggregates a smaller table in less time than Lance takes to plan. */
  public long leastAggregatedRows() {
    return scaled(100_000);
  }

  /** Up to so many of a join's keys are a list, which Lance and its indexes can take too. */
  public long mostListedKeys() {
    return scaled(MOST_UNINDEXED_KEYS);
  }

  /** The driver holds these as longs, and then as at most 8 MB for tasks. */
  public long mostJoinKeys() {
    return scaled(4_000_000);
  }

  /** A join that keys could save less is not worth a read while it is planned. */
  public long leastJoinSaving() {
    return scaled(1_000_000);
  }

  /**
   * What opening some fragments costs. An object store takes as long for the first as for several.
   */
  public long rowsPerOpening(Snapshot table, int fragments) {
    return table.table().location().isLocal()
        ? scaled(4_000) * fragments
        : scaled(200_000) * (10L + fragments);
  }

  private long scaled(long size) {
    return Math.max(1, size / divisor);
  }

  /** The queries that a task of a {@code knn_join} compares with each row that it reads. */
  public long joinBlockBytes() {
    return Math.max(4 << 10, (64L << 20) / divisor);
  }

  /** The pairs of a query and a row that keep such a task busy for some 20 seconds. */
  public long joinTaskPairs() {
    return Math.max(1, 4_000_000_000L / divisor);
  }
}
