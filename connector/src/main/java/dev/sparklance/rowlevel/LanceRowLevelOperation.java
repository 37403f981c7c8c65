package dev.sparklance.rowlevel;

import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.Layout;
import dev.sparklance.scan.FilteringScanBuilder;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.scan.TableState;
import dev.sparklance.table.ColumnNames;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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

/**
 * A MERGE, UPDATE or DELETE, run as a delta: addresses to delete, and rows to add. It never
 * changes. The rules that plan the statement replace it.
 */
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
  private final Set<String> carried;
  private final Set<String> passedAsNull;
  private final Optional<StatementContext> statement;
  private final Grouping grouping;

  /** {@code table} gives the table as the query being planned finds it, under a call's options. */
  public LanceRowLevelOperation(Command command, Function<Map<String, String>, TableState> table) {
    this(command, table, Set.of(), Set.of(), Optional.empty(), Grouping.NONE);
  }

  private LanceRowLevelOperation(
      Command command,
      Function<Map<String, String>, TableState> table,
      Set<String> carried,
      Set<String> passedAsNull,
      Optional<StatementContext> statement,
      Grouping grouping) {
    this.command = command;
    this.table = table;
    this.carried = carried;
    this.passedAsNull = passedAsNull;
    this.statement = statement;
    this.grouping = grouping;
  }

  /**
   * This operation, whose updated rows keep these columns as they are stored, whatever Spark
   * passes. For {@code asNulls} that is NULL.
   */
  public LanceRowLevelOperation carrying(Collection<String> columns, Set<String> asNulls) {
    return new LanceRowLevelOperation(
        command, table, Set.copyOf(columns), asNulls, statement, grouping);
  }

  /** This operation, ready to run. If its {@link #grouping} is a shuffle, the caller adds that. */
  public LanceRowLevelOperation planned(StatementContext context, boolean scanCanGroup) {
    return new LanceRowLevelOperation(
        command, table, carried, passedAsNull, Optional.of(context), chooseGrouping(scanCanGroup));
  }

  /** Whether an updated row may belong in another partition than before. */
  public boolean assignsPartition(Layout layout) {
    return layout.partitioning().stream()
        .anyMatch(field -> !carried.contains(field.column().get(0)));
  }

  public Grouping grouping() {
    return grouping;
  }

  private Grouping chooseGrouping(boolean scanCanGroup) {
    if (carried.isEmpty()) {
      return Grouping.NONE;
    }
    TableState state = table.apply(Map.of());
    RewriteCost cost = RowLevelJob.of(state, state.columns(), carried, false).cost();
    if (!cost.allowsColumns()) {
      return Grouping.NONE;
    }
    return scanCanGroup
        ? Grouping.BY_SCAN
        : cost.isWorthShuffling() ? Grouping.BY_SHUFFLE : Grouping.NONE;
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
        table.apply(options.asCaseSensitiveMap()),
        ScanHints.of(options),
        grouping == Grouping.BY_SCAN);
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    TableState state = table.apply(info.options().asCaseSensitiveMap());
    ReadSet reads = StatementContext.require(statement, state.snapshot().table()).readSet(state);
    if (!CheckConstraints.of(state.snapshot().properties())
        .mentioning(passedAsNull, state.columns())
        .isEmpty()) {
      throw new ConflictException(
          state.snapshot().table(), "a CHECK constraint that was added since it was analyzed");
    }
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return new LanceDeltaWrite(
            command.name().toLowerCase(Locale.ROOT),
            state,
            reads,
            RowLevelJob.of(state, info.schema(), carried, grouping != Grouping.NONE));
      }
    };
  }

  @Override
  public String description() {
    return "Lance " + command;
  }
}
