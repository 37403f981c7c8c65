package dev.sparklance.catalog.procedure;

import dev.sparklance.StagingCatalog;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.maintenance.Clones;
import dev.sparklance.option.Options;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL clone}. */
final class CloneProcedure extends TableProcedure {
  CloneProcedure() {
    super(
        "clone",
        "Makes a table that shares a version's files.",
        "target STRING NOT NULL, version STRING",
        "location STRING, source_version BIGINT, source_tag STRING");
  }

  @Override
  List<Row> run(Arguments arguments) {
    Snapshot source = arguments.version();
    StagingCatalog.Placement target =
        TableLookup.placeNew(arguments.catalog(), arguments.required("target", String.class));
    String tag = Clones.create(source, target.table(), Options.of(Map.of()));
    target.record().run();
    return List.of(RowFactory.create(target.table().location().toString(), source.version(), tag));
  }
}
