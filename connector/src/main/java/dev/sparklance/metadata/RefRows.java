package dev.sparklance.metadata;

import dev.sparklance.engine.ref.Refs;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One row for each tag, or each branch. */
final class RefRows {
  static final String TAG_COLUMNS =
      "name STRING, branch STRING, version BIGINT, created_at TIMESTAMP_LTZ";
  static final String BRANCH_COLUMNS =
      "name STRING, parent_branch STRING, parent_version BIGINT, created_at TIMESTAMP_LTZ";

  private RefRows() {}

  static List<Row> of(List<Refs.Entry> refs) {
    return refs.stream()
        .map(
            ref ->
                RowFactory.create(
                    ref.name(), ref.branch(), ref.version(), ref.createdAt().orElse(null)))
        .toList();
  }
}
