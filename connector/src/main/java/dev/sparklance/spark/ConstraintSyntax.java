package dev.sparklance.spark;

import dev.sparklance.error.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.constraints.Check;
import org.apache.spark.sql.connector.catalog.constraints.Constraint;
import org.apache.spark.sql.connector.expressions.Transform;

/**
 * Turns the constraints of Spark's SQL into table properties. Spark 4.0 has none, and must not come
 * here.
 */
public final class ConstraintSyntax {
  private ConstraintSyntax() {}

  /** A constraint's name and its SQL, or no SQL if it is dropped. */
  public record Edit(String name, Optional<String> sql, boolean ifExists) {}

  public static Optional<Edit> of(TableChange change) {
    if (change instanceof TableChange.AddConstraint add) {
      return Optional.of(
          new Edit(add.constraint().name(), Optional.of(sqlOf(add.constraint())), false));
    }
    return change instanceof TableChange.DropConstraint drop
        ? Optional.of(new Edit(drop.name(), Optional.empty(), drop.ifExists()))
        : Optional.empty();
  }

  /** A table's properties, and each of its constraints under a prefix and its name. */
  public static Map<String, String> properties(TableInfo table, String prefix) {
    Map<String, String> properties = new HashMap<>(table.properties());
    for (Constraint constraint : table.constraints()) {
      properties.put(prefix + constraint.name(), sqlOf(constraint));
    }
    return properties;
  }

  public static Column[] columns(TableInfo table) {
    return table.columns();
  }

  public static Transform[] partitions(TableInfo table) {
    return table.partitions();
  }

  private static String sqlOf(Constraint constraint) {
    if (!(constraint instanceof Check check)) {
      throw Refusal.unsupported(
          "A Lance table cannot have %s, as it enforces only CHECK and NOT NULL. Leave it out."
              .formatted(constraint.toDDL()));
    }
    return check.predicateSql();
  }
}
