package dev.sparklance.catalog.procedure;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.maintenance.Branches;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL create_tag}, {@code drop_tag}, {@code create_branch} and {@code drop_branch}. */
final class RefProcedure extends TableProcedure {
  static final List<TableProcedure> ALL =
      List.of(
          new RefProcedure(
              "create_tag",
              "Names a version, and keeps it from cleanups.",
              true,
              (snapshot, name) -> {
                Refs refs = new Refs(snapshot);
                refs.createTag(name);
                return refs.requireTag(name);
              }),
          new RefProcedure(
              "drop_tag",
              "Removes a tag.",
              false,
              (snapshot, name) -> new Refs(snapshot).dropTag(name)),
          new RefProcedure(
              "create_branch", "Starts a branch at a version.", true, Branches::create),
          new RefProcedure(
              "drop_branch",
              "Deletes a branch and its own data.",
              false,
              (snapshot, name) -> new Refs(snapshot).dropBranch(name)));

  private final boolean takesVersion;
  private final BiFunction<Snapshot, String, Refs.Entry> action;

  private RefProcedure(
      String name,
      String description,
      boolean takesVersion,
      BiFunction<Snapshot, String, Refs.Entry> action) {
    super(
        name,
        description,
        "name STRING NOT NULL" + (takesVersion ? ", version STRING" : ""),
        "name STRING, branch STRING, version BIGINT");
    this.takesVersion = takesVersion;
    this.action = action;
  }

  @Override
  List<Row> run(Arguments arguments) {
    Snapshot snapshot = takesVersion ? arguments.version() : arguments.table().snapshot();
    Refs.Entry ref = action.apply(snapshot, arguments.required("name", String.class));
    return List.of(RowFactory.create(ref.name(), ref.branch(), ref.version()));
  }
}
