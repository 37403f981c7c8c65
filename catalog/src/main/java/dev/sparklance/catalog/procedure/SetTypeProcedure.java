package dev.sparklance.catalog.procedure;

import dev.sparklance.alter.ColumnCalls;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL set_type}. */
final class SetTypeProcedure extends ChangeProcedure {
  SetTypeProcedure() {
    super(
        "set_type",
        "Rewrites a column as another type.",
        "column STRING NOT NULL, type STRING NOT NULL");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return ColumnCalls.setType(
        table,
        arguments.required("column", String.class),
        arguments.required("type", String.class));
  }
}
