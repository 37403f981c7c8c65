package dev.sparklance.metadata;

import dev.sparklance.engine.IndexSegment;
import dev.sparklance.engine.Snapshot;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One row for each index. */
final class IndexRows {
  static final String COLUMNS = "name STRING";

  private IndexRows() {}

  static List<Row> of(Snapshot snapshot) {
    return snapshot.indexes().stream().map(IndexSegment::name).distinct().map(RowFactory::create).toList();
  }
}
