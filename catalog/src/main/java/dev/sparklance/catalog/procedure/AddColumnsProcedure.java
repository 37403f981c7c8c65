package dev.sparklance.catalog.procedure;

import dev.sparklance.alter.ColumnCalls;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL add_columns}. */
final class AddColumnsProcedure extends ChangeProcedure {
  AddColumnsProcedure() {
    super(
        "add_columns",
        "Adds columns that SQL expressions compute from each row.",
        "columns MAP<STRING, STRING> NOT NULL, types MAP<STRING, STRING>, checkpoint STRING");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return ColumnCalls.addColumns(
        table,
        arguments.texts("columns"),
        arguments.texts("types"),
        arguments.optional("checkpoint", String.class));
  }
}
