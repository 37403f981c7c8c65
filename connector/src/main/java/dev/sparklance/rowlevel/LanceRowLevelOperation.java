package dev.sparklance.rowlevel;

import dev.sparklance.scan.FilteringScanBuilder;
import dev.sparklance.scan.TableState;
import dev.sparklance.table.ColumnNames;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A MERGE, UPDATE or DELETE, run as a delta: addresses to delete, and rows to add. */
public final class LanceRowLevelOperation implements SupportsDelta {
  /** How each fragment's rows come to one task, in order, so that it may rewrite their columns. */
  public enum Grouping {
    NONE,
    /** The scan cuts no fragment, and nothing after it moves rows. */
    BY_SCAN,
    BY_SHUFFLE
  }

  private final Command command;
  private final Function<Map<String, String>, TableState> table;
  private final Set<String> carried = new HashSet<>();
  private Grouping grouping = Grouping.NONE;

  /** {@code table} gives the table as the query being planned finds it, under a call's options. */
  public LanceRowLevelOperation(Command command, Function<Map<String, String>, TableState> table) {
    this.command = command;
    this.table = table;
  }

  /** Whether {@link #carry} can take a column. */
  public static boolean canCarry(String column) {
    return ColumnNames.isAddressable(column);
  }

  /** Makes updated rows keep these columns as they are stored, whatever Spark passes for them. */
  public void carry(Collection<String> columns) {
    carried.addAll(columns);
  }

  /** Chooses a grouping, which the caller must bring about if it is a shuffle. */
  public Grouping group(boolean scanCanGroup) {
    grouping = Grouping.NONE;
    if (!carried.isEmpty()) {
      TableState state = table.apply(Map.of());
      RewriteCost cost = RowLevelJob.of(state, state.columns(), carried, false).cost();
      if (cost.allowsColumns()) {
        grouping =
            scanCanGroup
                ? Grouping.BY_SCAN
                : cost.isWorthShuffling() ? Grouping.BY_SHUFFLE : Grouping.NONE;
      }
    }
    return grouping;
  }

  @Override
  public Command command() {
    return command;
  }

  @Override
  public NamedReference[] rowId() {
    return new NamedReference[] {Expressions.column(ColumnNames.ROW_ADDRESS)};
  }

  @Override
  public NamedReference[] requiredMetadataAttributes() {
    return command == Command.DELETE
        ? new NamedReference[0]
        : new NamedReference[] {Expressions.column(ColumnNames.ROW_ID)};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return FilteringScanBuilder.ofChangedRows(
        table.apply(options.asCaseSensitiveMap()), grouping == Grouping.BY_SCAN);
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    TableState state = table.apply(info.options().asCaseSensitiveMap());
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return new LanceDeltaWrite(
            command.name().toLowerCase(Locale.ROOT),
            state,
            RowLevelJob.of(state, info.schema(), carried, grouping != Grouping.NONE));
      }
    };
  }

  @Override
  public String description() {
    return "Lance " + command;
  }
}
