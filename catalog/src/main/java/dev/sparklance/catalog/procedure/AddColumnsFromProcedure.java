package dev.sparklance.catalog.procedure;

import dev.sparklance.alter.JoinedColumns;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL add_columns_from}. */
final class AddColumnsFromProcedure extends ChangeProcedure {
  static final String JOIN_PARAMETERS =
      "source STRING NOT NULL, key STRING NOT NULL, expected_version BIGINT";

  AddColumnsFromProcedure() {
    super(
        "add_columns_from",
        "Adds the columns of a table or view, matching its rows by a key.",
        JOIN_PARAMETERS + ", types MAP<STRING, STRING>");
  }

  static JoinedColumns joined(TableState table, Arguments arguments) {
    return new JoinedColumns(
        table,
        arguments.frame("source"),
        arguments.required("key", String.class),
        arguments.optional("expected_version", Long.class));
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return joined(table, arguments).add(arguments.texts("types"));
  }
}
