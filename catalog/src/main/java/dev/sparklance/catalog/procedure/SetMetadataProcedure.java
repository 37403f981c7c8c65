package dev.sparklance.catalog.procedure;

import dev.sparklance.alter.ColumnCalls;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL set_metadata}. */
final class SetMetadataProcedure extends ChangeProcedure {
  SetMetadataProcedure() {
    super(
        "set_metadata",
        "Merges, deletes or replaces the metadata of the schema or of a column.",
        "entries MAP<STRING, STRING> NOT NULL, column STRING, replace BOOLEAN");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return ColumnCalls.setMetadata(
        table,
        arguments.optional("column", String.class),
        arguments.map("entries"),
        arguments.optional("replace", Boolean.class).orElse(false));
  }
}
