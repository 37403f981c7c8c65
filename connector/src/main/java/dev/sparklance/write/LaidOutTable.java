package dev.sparklance.write;

import dev.sparklance.layout.Layout;
import org.apache.spark.sql.connector.catalog.Table;

/** A table, or one about to be created, whose writes follow a layout. */
public interface LaidOutTable extends Table {

  /** Its columns may be spelt as a user typed them. */
  Layout layoutToWrite();
}
