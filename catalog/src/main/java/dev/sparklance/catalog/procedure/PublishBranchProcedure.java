package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.maintenance.PublishBranch;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL publish_branch}. */
final class PublishBranchProcedure extends ChangeProcedure {
  PublishBranchProcedure() {
    super(
        "publish_branch",
        "Makes a branch's changes one version of the table that it started from.",
        "name STRING NOT NULL");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    return PublishBranch.run(table, arguments.required("name", String.class));
  }
}
