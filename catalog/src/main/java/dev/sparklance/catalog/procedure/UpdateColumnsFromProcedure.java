package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL update_columns_from}. */
final class UpdateColumnsFromProcedure extends ChangeProcedure {
  UpdateColumnsFromProcedure() {
    super(
        "update_columns_from",
        "Sets columns to those of a table or view, matching its rows by a key.",
        AddColumnsFromProcedure.JOIN_PARAMETERS);
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return AddColumnsFromProcedure.joined(table, arguments).update();
  }
}
