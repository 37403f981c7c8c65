package dev.sparklance.write;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.layout.Layout;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A CREATE or REPLACE, with or without rows, that becomes one version or nothing. */
public final class StagedLanceTable implements StagedTable, SupportsWrite, LaidOutTable {
  private TableRequest request;
  private final DefineTable.Intent intent;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final List<Runnable> afterAbort = new ArrayList<>();
  private @Nullable TableDefinition definition;
  private List<DataFragment> written = List.of();
  private boolean handedOver;

  /** {@code afterCommit} lets a catalog record the table once it exists. */
  public StagedLanceTable(TableRequest request, DefineTable.Intent intent, Runnable afterCommit) {
    this.request = request;
    this.intent = intent;
    this.afterCommit.add(afterCommit);
  }

  /** Adds what a catalog must do on either outcome. */
  public StagedLanceTable then(Runnable onCommit, Runnable onAbort) {
    afterCommit.add(onCommit);
    afterAbort.add(onAbort);
    return this;
  }

  @Override
  public String name() {
    return request.table().name();
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return request.columns();
  }

  @Override
  public Map<String, String> properties() {
    return request.properties();
  }

  @Override
  public Layout layoutToWrite() {
    return request.layout();
  }

  /** The write's options may still declare types, so Spark must not cast to these columns. */
  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(
        TableCapability.BATCH_WRITE, TableCapability.TRUNCATE, TableCapability.ACCEPT_ANY_SCHEMA);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      @Override
      public WriteBuilder truncate() {
        return this;
      }

      @Override
      public Write build() {
        Map<String, String> options = info.options().asCaseSensitiveMap();
        request = request.directedBy(options);
        TableDefinition withOptions = request.define(options);
        return new LanceWrite(
            ReplaceWhere.enforcedBy(
                TaskWriter.Factory.of(withOptions.files(), info.schema(), null)),
            files -> {
              definition = withOptions;
              written = files;
              return Optional.empty();
            });
      }
    };
  }

  @Override
  public void commitStagedChanges() {
    TableDefinition chosen = definition == null ? request.define(Map.of()) : definition;
    handedOver = true;
    try {
      Change change = new DefineTable(chosen, request.replaced(), intent, written);
      if (definition == null) {
        // It writes no rows, so a session's txnVersion is not meant for it.
        Committer.commit(change, chosen.files().options());
      } else {
        WriteId.commitOnce(change, chosen.files().options());
      }
    } catch (DefineTable.LostCreation e) {
      ExceptionUtils.<RuntimeException>rethrow(
          new TableAlreadyExistsException(QuotingUtils.quoteIdentifier(name())));
    }
    afterAbort.clear();
    afterCommit.forEach(Runnable::run);
  }

  @Override
  public void abortStagedChanges() {
    if (!handedOver) {
      TableDirectory.discard(request.table(), written);
      TableDirectory.removeIfEmpty(request.table());
    }
    afterAbort.forEach(Runnable::run);
  }
}
