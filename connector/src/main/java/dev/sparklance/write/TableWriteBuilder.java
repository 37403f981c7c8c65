package dev.sparklance.write;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.AppendRows;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.Deletions;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.PartitionedRows;
import dev.sparklance.scan.RowFinder;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Compression;
import dev.sparklance.schema.SchemaRules;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * Appends to a table, or overwrites all its rows, some partitions, or the rows that meet a
 * condition.
 */
public final class TableWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  private final TableState table;
  private final Snapshot base;
  private final LogicalWriteInfo info;
  private final Optional<StatementContext> statement;
  private final Optional<SchemaMerge.Planner> merging;
  private final Runnable afterCommit;
  private boolean overwriting;
  private boolean plannedAsDynamic;
  private List<Predicate> condition = List.of();

  /**
   * @param statement only a stream comes without one
   * @param merging for rows that Spark has not fitted to the table, and whose new columns it is to
   *     get
   */
  public TableWriteBuilder(
      TableState table,
      LogicalWriteInfo info,
      Optional<StatementContext> statement,
      Optional<SchemaMerge.Planner> merging,
      Runnable afterCommit) {
    this.statement = statement;
    this.table = table;
    this.base = table.snapshot();
    this.info = info;
    this.merging = merging;
    this.afterCommit = afterCommit;
  }

  @Override
  public WriteBuilder overwrite(Predicate[] predicates) {
    overwriting = true;
    condition =
        Arrays.stream(predicates)
            .filter(predicate -> !predicate.name().equals("ALWAYS_TRUE"))
            .toList();
    for (Predicate predicate : condition) {
      if (!RowCondition.canEvaluate(predicate)) {
        throw Refusal.unsupported(
            base.table(),
            "the overwrite condition %s cannot be evaluated exactly. Use MERGE, or a simpler condition."
                .formatted(predicate));
      }
    }
    return this;
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    plannedAsDynamic = true;
    return truncate();
  }

  @Override
  public Write build() {
    ReplaceWhere.requireOverwrite(base.table(), table.options(), overwriting);
    Optional<SqlCondition> typed =
        ReplaceWhere.parse(base.table(), table.options(), table.columns());
    boolean byOption = overwriting && DynamicOverwrite.isAskedByOption(table.options());
    if (Stream.of(typed.isPresent(), !condition.isEmpty(), byOption).filter(given -> given).count()
        > 1) {
      throw Refusal.invalidOption(
          base.table(),
          (byOption
                  ? "partitionOverwriteMode=dynamic cannot go with replaceWhere or an overwrite"
                      + " condition."
                  : "both replaceWhere and an overwrite condition are given.")
              + " Give one.");
    }
    boolean unconditional = overwriting && condition.isEmpty() && typed.isEmpty();
    // A stream has a path too, but no statement, and its complete mode replaces all rows.
    boolean dynamic =
        unconditional
            && (statement.isPresent() || plannedAsDynamic || byOption)
            && DynamicOverwrite.isAsked(base, table.options(), info, plannedAsDynamic);
    // The partitions of the new files are found by the ids that their columns have now.
    Set<String> fixed =
        dynamic
            ? base.layout().partitioning().stream()
                .map(field -> field.column().get(0))
                .collect(Collectors.toSet())
            : Set.of();
    Optional<SchemaMerge> merge = merging.map(planner -> planner.plan(fixed));
    TableSchema schema = merge.map(SchemaMerge::schema).orElse(base.schema());
    FileFormat format = table.options().given(Settings.DATA_STORAGE_VERSION).orElse(base.format());
    if (format != base.format() && unconditional && !dynamic) {
      WriteOptions.check(base, schema, table.options(), info.options().asCaseSensitiveMap());
      return convertTo(format, schema, merge);
    }
    WriteOptions.checkAppend(base, schema, table.options(), info.options().asCaseSensitiveMap());
    FileSpec stored = FileSpec.matching(base, table.options());
    FileSpec files = stored.of(schema);
    UnaryOperator<Change> withColumns = merge.map(SchemaMerge::withColumns).orElse(rows -> rows);
    Function<Function<List<DataFragment>, Change>, LanceWrite.Completion> committing =
        rows -> completion(rows.andThen(withColumns));
    if (dynamic) {
      return new LanceWrite(tasks(files, merge), committing.apply(this::replacePartitions));
    }
    if (typed.isPresent()) {
      return new LanceWrite(
          ReplaceWhere.enforcedBy(tasks(files, merge)),
          committing.apply(
              written ->
                  replace(new RowFinder(table, typed.get()), typed.get().predicates(), written)));
    }
    if (!condition.isEmpty()) {
      TaskWriter.Factory tasks = tasks(files, merge);
      return new LanceWrite(
          tasks.requiring(
              ReplaceWhere.requirement(
                  RowCondition.of(condition, tasks.fitted()),
                  RowCondition.columnsOf(condition, tasks.fitted()))),
          committing.apply(
              written -> replace(new RowFinder(table, condition), condition, written)));
    }
    TaskWriter.Factory tasks = tasks(files, merge);
    return new LanceWrite(
        tasks,
        () -> committing.apply(change(StatementContext.require(statement, base.table()), stored)),
        Optional.of(
            () ->
                new StreamSink(
                    base,
                    tasks,
                    info,
                    overwriting,
                    change(StatementContext.READS_NOTHING, stored).andThen(withColumns),
                    afterCommit)));
  }

  /** Spark fits only a batch's rows to the table, and only without {@code mergeSchema}. */
  private TaskWriter.Factory tasks(FileSpec files, Optional<SchemaMerge> merge) {
    Reshaping reshaping = null;
    if (merge.isPresent()) {
      reshaping = Reshaping.toTable(files, info.schema(), merge.get().convert());
    } else if (statement.isEmpty()) {
      reshaping = StreamColumns.fit(info.schema(), files);
    }
    return TaskWriter.Factory.of(files, info.schema(), reshaping);
  }

  private Function<List<DataFragment>, Change> change(StatementContext context, FileSpec stored) {
    return written ->
        overwriting
            ? RowDelta.overwrite(base, written, "overwrite")
            : append(context, stored, written);
  }

  /** Rows that depend on what the statement read, as an insert-only MERGE's do, are DML. */
  private Change append(StatementContext context, FileSpec files, List<DataFragment> written) {
    return context.reads().isEmpty()
        ? new AppendRows(base, files, written)
        : new RowDelta(
            base,
            context.readSet(table),
            new Deletions(),
            written,
            new CommitNote("insert", DataFragment.liveRows(written), 0, 0));
  }

  /** A concurrent change of any row that meets {@code read} is a conflict. */
  private Change replace(RowFinder finder, List<Predicate> read, List<DataFragment> written) {
    Deletions deletions = finder.findAll(base);

    return new RowDelta(
        base,
        StatementContext.require(statement, base.table()).plus(read).readSet(table),
        deletions,
        written,
        new CommitNote("replace_where", DataFragment.liveRows(written), 0, deletions.count()));
  }

  private Change replacePartitions(List<DataFragment> written) {
    PartitionedRows rows = new PartitionedRows(base, base.layout(), table.options());
    return rows.replace(
        rows.keysOf(written),
        written,
        "replace_partitions",
        StatementContext.require(statement, base.table()).readSet(table));
  }

  private Write convertTo(FileFormat format, TableSchema columns, Optional<SchemaMerge> merge) {
    TableSchema schema = Compression.apply(columns.renumbered(), table.options());
    base.table()
        .check(
            () -> {
              SchemaRules.check(schema.fields(), format);
              base.layout().requirePossibleIn(format);
            });
    FileSpec files =
        new FileSpec(
            base.table(),
            schema,
            format,
            base.layout(),
            CheckConstraints.of(base.properties()),
            table.options());
    TableDefinition definition =
        new TableDefinition(files, base.metadata().stableRowIds(), Map.of());
    return new LanceWrite(
        tasks(files, merge),
        completion(
            written ->
                new DefineTable(
                    definition, Optional.of(base), DefineTable.Intent.REPLACE, written)));
  }

  private LanceWrite.Completion completion(Function<List<DataFragment>, Change> change) {
    return written -> {
      Optional<CommitResult> result =
          WriteId.commitOnce(LanceWrite.orDiscard(base.table(), written, change), table.options());
      result.ifPresent(unused -> afterCommit.run());
      return result;
    };
  }
}
