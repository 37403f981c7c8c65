package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.AfterCommit;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.scan.TableState;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** A procedure that makes one version, or none if it changes nothing. */
abstract class ChangeProcedure extends TableProcedure {
  ChangeProcedure(String name, String description, String parameters) {
    super(name, description, parameters, "version BIGINT, changed BOOLEAN, rows_rewritten BIGINT");
  }

  abstract Optional<CommitResult> change(TableState table, Arguments arguments);

  @Override
  final List<Row> run(Arguments arguments) {
    TableState state = arguments.writableTable();
    Optional<CommitResult> commit = change(state, arguments);
    commit.ifPresent(
        made ->
            AfterCommit.run(
                state.snapshot().table().name(), "load it again", arguments::refreshCachedRows));
    return List.of(
        RowFactory.create(
            commit.map(CommitResult::version).orElse(state.snapshot().version()),
            commit.isPresent(),
            commit.map(made -> made.note().updated()).orElse(0L)));
  }
}
