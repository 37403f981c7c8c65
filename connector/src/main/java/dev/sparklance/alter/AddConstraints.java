package dev.sparklance.alter;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.change.ChangeProperties;
import dev.sparklance.commit.change.ForwardingChange;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.option.Options;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.spark.Cluster;
import dev.sparklance.table.DataFragment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Sets properties among which are new constraints, once the stored rows are seen to meet those. */
final class AddConstraints extends ForwardingChange {
  private final Snapshot base;
  private final CheckConstraints added;
  private final Options options;
  private final StructType columns;
  private final Map<Integer, DataFragment> checked = new HashMap<>();

  AddConstraints(TableState table, Map<String, Optional<String>> entries, CheckConstraints added) {
    super(new ChangeProperties(table.snapshot(), entries));
    base = table.snapshot();
    options = table.options();
    this.added = added;
    base.table().check(() -> added.requireFit(base.schema(), SparkTypes.of(options)));
    columns = added.columnsOf(table.columns());
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!latest.schema().storesLike(base.schema())) {
      throw conflict("a concurrent change of the table's schema");
    }
    if (!CheckConstraints.of(latest.properties()).equals(CheckConstraints.of(base.properties()))) {
      throw conflict("a concurrent change of the table's constraints");
    }
  }

  /** After a race, only the fragments that are new to us are checked. */
  @Override
  public boolean prepare(Snapshot latest) {
    List<DataFragment> pending =
        latest.fragments().stream().filter(fragment -> !isChecked(fragment)).toList();
    if (pending.isEmpty()) {
      return false;
    }
    ReadSpec spec = ReadSpec.of(latest, columns, options);
    List<RowRequirement> required = added.on(columns);
    Cluster.map(
        new ScanPlanner(spec).planFragments(pending),
        split -> {
          SplitReader.forEachRow(
              spec,
              split,
              RowRequirement.compile(required, spec.snapshot().table(), spec.columns()));
          return true;
        });
    pending.forEach(fragment -> checked.put(fragment.id(), fragment));
    return true;
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(super.describe(latest).operation(), CommitNote.of("add_constraint"));
  }

  /** A restore can bring back rows that we passed over as deleted. */
  private boolean isChecked(DataFragment fragment) {
    DataFragment earlier = checked.get(fragment.id());
    return earlier != null
        && earlier.files().equals(fragment.files())
        && earlier.hasSameDeletions(fragment);
  }
}
