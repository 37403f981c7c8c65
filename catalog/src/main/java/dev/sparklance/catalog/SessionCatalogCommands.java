package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.LanceTable;
import dev.sparklance.error.Refusal;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.DropNamespace;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;

/**
 * Sends the commands that create, replace, rename or drop a Lance table in Spark's own catalog to
 * {@link LanceSessionCatalog}. Spark would drop a table before it writes the replacement, add a
 * CTAS's rows to a table that it finds at the LOCATION, and take a table from under its clones.
 */
final class SessionCatalogCommands extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof Command) || !plan.resolved()) {
      return plan;
    }
    return plan.mapChildren(child -> concernsLance(plan, child) ? reroute(child) : child);
  }

  private static boolean concernsLance(LogicalPlan command, LogicalPlan child) {
    if (child instanceof ResolvedIdentifier name) {
      if (command instanceof V2CreateTablePlan && isUsingLance(command)) {
        refuseForeignCatalog(name);
        // Only Spark can replace a table of another format.
        return isSparks(name.catalog())
            && (!Metastore.isTaken(name.identifier()) || isLance(name.identifier()));
      }
      return command instanceof DropTable && isSparks(name.catalog()) && isLance(name.identifier());
    }
    if (child instanceof ResolvedTable table) {
      return command instanceof RenameTable
          && isSparks(table.catalog())
          && table.table() instanceof LanceTable;
    }
    return command instanceof DropNamespace drop
        && drop.cascade()
        && child instanceof ResolvedNamespace namespace
        && isSparks(namespace.catalog());
  }

  private static void refuseForeignCatalog(ResolvedIdentifier name) {
    if (name.catalog() instanceof CatalogExtension
        && !(name.catalog() instanceof LanceSessionCatalog)) {
      throw Refusal.unsupported(
          name.identifier()::toString, LanceDataSource.foreignCatalog("path"));
    }
  }

  private static boolean isSparks(CatalogPlugin catalog) {
    return catalog instanceof V2SessionCatalog;
  }

  private static boolean isLance(Identifier identifier) {
    return Metastore.entry(identifier).isPresent();
  }

  private static boolean isUsingLance(LogicalPlan command) {
    return arguments(command)
        .anyMatch(
            argument ->
                argument instanceof TableSpecBase spec
                    && spec.provider().isDefined()
                    && Metastore.isLance(spec.provider().get()));
  }

  /** Copied by its arguments, since its constructor differs between releases. */
  private static LogicalPlan reroute(LogicalPlan resolved) {
    return resolved.makeCopy(
        arguments(resolved)
            .map(each -> each instanceof V2SessionCatalog sparks ? extend(sparks) : each)
            .toArray());
  }

  private static LanceSessionCatalog extend(V2SessionCatalog sparks) {
    LanceSessionCatalog ours = new LanceSessionCatalog();
    ours.setDelegateCatalog(sparks);
    return ours;
  }

  private static Stream<Object> arguments(LogicalPlan node) {
    return IntStream.range(0, node.productArity()).mapToObj(node::productElement);
  }
}
