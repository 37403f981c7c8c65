package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One row for each entry of the schema's metadata, whose column is NULL, and of each field's. */
final class MetadataRows {
  static final String COLUMNS = "column STRING, key STRING, value STRING";

  private MetadataRows() {}

  static List<Row> of(Snapshot snapshot) {
    List<Row> rows = new ArrayList<>();
    new TreeMap<>(snapshot.schema().metadata())
        .forEach((key, value) -> rows.add(RowFactory.create(null, key, value)));
    add("", snapshot.schema().withoutIds().fields(), rows);
    return rows;
  }

  private static void add(String prefix, List<Field> fields, List<Row> rows) {
    for (Field field : fields) {
      new TreeMap<>(field.getMetadata())
          .forEach(
              (key, value) -> rows.add(RowFactory.create(prefix + field.getName(), key, value)));
      add(prefix + field.getName() + ".", field.getChildren(), rows);
    }
  }
}
