package dev.sparklance.write;

import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** Writes a table that takes its schema from the DataFrame: one at a new path, or one replaced. */
public final class NewTableWriteBuilder implements SupportsTruncate, SupportsDynamicOverwrite {
  private final TableRequest request;
  private final LogicalWriteInfo info;
  private DefineTable.Intent intent = DefineTable.Intent.APPEND;
  private boolean dynamic;

  public NewTableWriteBuilder(TableRequest request, LogicalWriteInfo info) {
    this.request = request;
    this.info = info;
  }

  @Override
  public WriteBuilder truncate() {
    intent = DefineTable.Intent.REPLACE;
    return this;
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    dynamic = true;
    return truncate();
  }

  @Override
  public Write build() {
    if (request.replaced().isPresent() && intent != DefineTable.Intent.REPLACE) {
      throw Refusal.invalidOption(
          request.table(),
          "overwriteSchema applies only to mode(\"overwrite\"). Leave it out of an append.");
    }
    TableDefinition definition = request.define(info.options().asCaseSensitiveMap());
    FileSpec files = definition.files();
    if (request
        .replaced()
        .filter(old -> DynamicOverwrite.isAsked(old, files.options(), info, dynamic))
        .isPresent()) {
      throw DynamicOverwrite.withNewSchema().of(files.table());
    }
    ReplaceWhere.requireOverwrite(
        files.table(), files.options(), intent == DefineTable.Intent.REPLACE);
    return new LanceWrite(
        ReplaceWhere.enforcedBy(TaskWriter.Factory.of(files, info.schema(), null)),
        written ->
            WriteId.commitOnce(
                new DefineTable(definition, request.replaced(), intent, written), files.options()));
  }
}
