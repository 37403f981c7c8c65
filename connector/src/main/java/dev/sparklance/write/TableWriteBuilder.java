package dev.sparklance.write;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.AppendRows;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.Deletions;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a table, or overwrites all its rows, some partitions, or the rows that meet a
 * condition.
 */
public final class TableWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  private final TableState table;
  private final Snapshot base;
  private final LogicalWriteInfo info;
  private final Optional<StatementContext> statement;
  private boolean overwriting;
  private boolean plannedAsDynamic;
  private List<Predicate> condition = List.of();

  /** Only a stream comes without a {@code statement}. */
  public TableWriteBuilder(
      TableState table, LogicalWriteInfo info, Optional<StatementContext> statement) {
    this.statement = statement;
    this.table = table;
    this.base = table.snapshot();
    this.info = info;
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
    FileFormat format = table.options().given(Settings.DATA_STORAGE_VERSION).orElse(base.format());
    if (format != base.format() && unconditional && !dynamic) {
      WriteOptions.check(base, base.schema(), table.options(), info.options().asCaseSensitiveMap());
      return convertTo(format);
    }
    WriteOptions.checkAppend(
        base, base.schema(), table.options(), info.options().asCaseSensitiveMap());
    FileSpec files = FileSpec.matching(base, table.options());
    if (dynamic) {
      return write(files, null, this::replacePartitions);
    }
    if (typed.isPresent()) {
      return write(
          files,
          ReplaceWhere.requirement(typed.get(), info.schema()),
          written -> replace(new RowFinder(table, typed.get()), typed.get().predicates(), written));
    }
    if (!condition.isEmpty()) {
      var required =
          new TaskWriter.Requirement(
              RowCondition.of(condition, info.schema()),
              RowCondition.columnsOf(condition, info.schema()));
      return write(
          files, required, written -> replace(new RowFinder(table, condition), condition, written));
    }
    return new LanceWrite(
        new TaskWriter.Factory(files, info.schema(), null, null),
        () -> completion(files),
        Optional.of(() -> new StreamSink(base, files, info, overwriting)));
  }

  private LanceWrite.Completion completion(FileSpec files) {
    StatementContext context = StatementContext.require(statement, base.table());
    return written ->
        Committer.commit(
            overwriting
                ? RowDelta.overwrite(base, written, "overwrite")
                : append(context, files, written),
            table.options());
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

  private Write convertTo(FileFormat format) {

    TableSchema schema = Compression.apply(base.schema().renumbered(), table.options());
    base.table()
        .check(
            () -> {
              SchemaRules.check(schema.fields(), format);
              base.layout().requirePossibleIn(format);
            });
    FileSpec files = new FileSpec(base.table(), schema, format, base.layout(), table.options());
    TableDefinition definition =
        new TableDefinition(files, base.metadata().stableRowIds(), Map.of());
    return write(
        files,
        null,
        written ->
            new DefineTable(definition, Optional.of(base), DefineTable.Intent.REPLACE, written));
  }

  private Write write(
      FileSpec files,
      TaskWriter.@Nullable Requirement required,
      Function<List<DataFragment>, Change> change) {
    return new LanceWrite(
        new TaskWriter.Factory(files, info.schema(), required, null),
        written -> {
          Change made;
          try {
            made = change.apply(written);
          } catch (RuntimeException e) {
            TableDirectory.discard(base.table(), written);
            throw e;
          }
          return Committer.commit(made, table.options());
        });
  }
}
