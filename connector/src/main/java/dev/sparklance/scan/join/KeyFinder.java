package dev.sparklance.scan.join;

import dev.sparklance.filter.FilterColumn;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.scan.task.SmallLookup;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Reads the keys of one side of a join while a query is planned. It reads each column of each read
 * once.
 */
public final class KeyFinder {
  private record Column(ReadSpec rows, String name) {}

  private final Map<Column, Optional<FoundKeys>> found = new ConcurrentHashMap<>();

  /** The keys in some columns, by their names. There are none for a column that has too many. */
  Map<String, FoundKeys> find(ReadSpec rows, Collection<FilterColumn> columns) {
    StructType missing = new StructType();
    for (FilterColumn column : columns) {
      String name = column.path().get(0);
      missing =
          found.containsKey(new Column(rows, name)) ? missing : missing.add(name, column.type());
    }
    if (!missing.isEmpty()) {
      read(rows, missing);
    }
    Map<String, FoundKeys> keys = new HashMap<>();
    for (FilterColumn column : columns) {
      String name = column.path().get(0);
      found
          .getOrDefault(new Column(rows, name), Optional.empty())
          .ifPresent(some -> keys.put(name, some));
    }
    return keys;
  }

  private void read(ReadSpec rows, StructType wanted) {
    ReadPath.JOIN_KEYS.log(rows.snapshot());
    StructType columns = wanted;
    // lance-core's rows are tested against other joins' keys after the scan.
    for (FilterColumn tested : rows.joinKeys().columns().toList()) {
      String name = tested.path().get(0);
      columns =
          columns.getFieldIndex(name).isDefined() ? columns : columns.add(name, tested.type());
    }

    ScanPlanner planner = new ScanPlanner(rows.selecting(columns));
    List<KeyList[]> parts = readParts(planner, wanted.size());
    for (int i = 0; i < wanted.size(); i++) {
      KeyList all = new KeyList();
      int column = i;
      boolean whole = parts.stream().allMatch(part -> part.length > 0);
      parts.stream().filter(unused -> whole).forEach(part -> all.addAll(part[column]));
      StructField field = wanted.fields()[i];
      found.put(
          new Column(rows, field.name()),
          whole && all.size() <= rows.costs().mostJoinKeys()
              ? Optional.of(all.finish(field.dataType(), rows.costs()))
              : Optional.empty());
    }
  }

  private static List<KeyList[]> readParts(ScanPlanner planner, int columns) {
    ReadSpec read = planner.skipping().resolved();
    List<DataFragment> fragments = planner.skipping().fragments();
    long most = read.costs().mostJoinKeys();
    if (fragments.isEmpty()
        || (read.options().get(Settings.DRIVER_LOOKUPS)
            && DataFragment.liveRows(fragments) <= read.costs().largeTableRows()
            && SmallLookup.isQuickerThanAJob(read.selecting(read.decodedColumns()), fragments))) {
      return List.<KeyList[]>of(readSplit(read, Split.of(fragments), columns, most));
    }
    List<Shipped> splits = planner.plan().stream().map(Shipped::new).toList();
    // The tasks' shares add up to twice the limit, which leaves room for skew.
    long share = Math.min(most, 2 * most / Math.max(1, splits.size()));
    return JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
        .parallelize(splits, Math.max(1, splits.size()))
        .map(split -> new Shipped(readSplit(read, (Split) split.open(), columns, share)))
        .collect()
        .stream()
        .map(part -> (KeyList[]) part.open())
        .toList();
  }

  /** No list at all once the first columns have more than so many keys between them. */
  private static KeyList[] readSplit(ReadSpec read, Split split, int columns, long most) {
    KeyList[] lists = new KeyList[columns];
    Arrays.setAll(lists, unused -> new KeyList());
    try (SplitReader reader = new SplitReader(read, split)) {
      while (reader.next()) {
        long keys = 0;
        for (int i = 0; i < columns; i++) {
          lists[i].add(reader.get().column(i), reader.get().numRows());
          keys += lists[i].size();
        }
        if (keys > most) {
          return new KeyList[0];
        }
      }
    }
    return Arrays.stream(lists).map(KeyList::trimmed).toArray(KeyList[]::new);
  }
}
