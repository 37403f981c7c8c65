package dev.sparklance.catalog;

import dev.sparklance.LanceTable;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.option.Options;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.TableRequest;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Checks a CREATE TABLE whose LOCATION holds a table already, which the statement cannot change.
 */
final class Adoption {
  private Adoption() {}

  static LanceTable of(
      TableRef ref, Column[] declared, Transform[] partitions, Map<String, String> properties) {

    LanceTable table = LanceTable.of(Snapshot.latest(ref), Map.of(), Map.of());
    ref.check(
        () -> table.snapshot().layout().require(Layout.of(partitions), table.snapshot().schema()));
    StructType columns = CatalogV2Util.v2ColumnsToStructType(declared);
    if (columns.nonEmpty() && !DataType.equalsIgnoreCaseAndNullability(columns, table.schema())) {
      throw Refusal.schemaMismatch(
          ref,
          "%s holds a table with the columns (%s), not (%s). Leave the columns out."
              .formatted(ref.location(), table.schema().toDDL(), columns.toDDL()));
    }
    TableRequest.usersOwn(properties)
        .forEach(
            (key, value) -> {
              Options.checkProperty(key, value);
              if (!value.equals(table.properties().get(key))) {
                throw Refusal.invalidOption(
                    ref,
                    "%s holds a table without the property '%s' = '%s'. Leave it out."
                        .formatted(ref.location(), key, value));
              }
            });
    return table;
  }
}
