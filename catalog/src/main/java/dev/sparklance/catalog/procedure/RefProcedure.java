package dev.sparklance.catalog.procedure;

import dev.sparklance.engine.Refs;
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
              (refs, name) -> {
                refs.createTag(name);
                return refs.requireTag(name);
              }),
          new RefProcedure("drop_tag", "Removes a tag.", false, Refs::dropTag),
          new RefProcedure(
              "create_branch",
              "Starts a branch at a version.",
              true,
              (refs, name) -> {
                refs.createBranch(name);
                return refs.requireBranch(name);
              }),
          new RefProcedure(
              "drop_branch", "Deletes a branch and its own data.", false, Refs::dropBranch));

  private final boolean takesVersion;
  private final BiFunction<Refs, String, Refs.Entry> action;

  private RefProcedure(
      String name,
      String description,
      boolean takesVersion,
      BiFunction<Refs, String, Refs.Entry> action) {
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
    Refs refs = new Refs(takesVersion ? arguments.version() : arguments.table().snapshot());
    Refs.Entry ref = action.apply(refs, arguments.required("name", String.class));
    return List.of(RowFactory.create(ref.name(), ref.branch(), ref.version()));
  }
}
