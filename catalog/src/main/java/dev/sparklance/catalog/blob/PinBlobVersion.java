package dev.sparklance.catalog.blob;

import dev.sparklance.LanceTable;
import dev.sparklance.blob.BlobReader;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.QueryState;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Points {@code blob_range} at the version which its query scans, where the row ids come from. */
final class PinBlobVersion extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan below = plan.mapChildren(this::apply);
    return below.mapExpressions(expression -> pin(expression, below));
  }

  private static Expression pin(Expression expression, LogicalPlan query) {
    Expression below = expression.mapChildren(child -> pin(child, query));
    if (!(below instanceof ApplyFunctionExpression call
        && call.function() instanceof BlobRange range)) {
      return below;
    }
    TableRef table = range.reader().snapshot().table();
    List<Snapshot> scanned =
        Scala.list(query.collectLeaves()).stream()
            .flatMap(
                leaf ->
                    leaf instanceof DataSourceV2Relation relation
                            && relation.table() instanceof LanceTable lance
                            && lance.snapshot().table().location().equals(table.location())
                        ? Stream.of(lance.state(relation.options().asCaseSensitiveMap()).snapshot())
                        : Stream.empty())
            .toList();
    if (scanned.stream().map(Snapshot::version).distinct().count() > 1) {
      throw Refusal.invalidArgument(
          table,
          "blob_range cannot tell which of the query's versions to read. Call it in a subquery over"
              + " one.");
    }
    Snapshot version = scanned.isEmpty() ? QueryState.current().latest(table) : scanned.get(0);
    return new ApplyFunctionExpression(
        new BlobRange(BlobReader.of(version, String.join(".", range.reader().path()))),
        call.children());
  }
}
