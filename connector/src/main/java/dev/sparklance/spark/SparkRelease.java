package dev.sparklance.spark;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.package$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Which Spark this is, and what differs between its releases. {@link Trees} does so for plans. */
public final class SparkRelease {
  private SparkRelease() {}

  public static boolean is40() {
    return version().startsWith("4.0.");
  }

  public static boolean isSupported() {
    return version().startsWith("4.");
  }

  /** A catalog's capabilities, with that for constraints if this Spark has it. */
  public static Set<TableCatalogCapability> withConstraints(Set<TableCatalogCapability> others) {
    return Arrays.stream(TableCatalogCapability.values())
        .filter(each -> others.contains(each) || each.name().equals("SUPPORT_TABLE_CONSTRAINT"))
        .collect(Collectors.toSet());
  }

  /** Spark 4.0 lacks this capability. */
  public static Optional<TableCapability> automaticSchemaEvolution() {
    return Arrays.stream(TableCapability.values())
        .filter(each -> each.name().equals("AUTOMATIC_SCHEMA_EVOLUTION"))
        .findFirst();
  }

  /** Whether a plan has a recursive query. It goes by name, since Spark 4.0 has no recursion. */
  public static boolean isRecursive(LogicalPlan plan) {
    return plan.exists(node -> node.nodeName().startsWith("UnionLoop"));
  }

  /** By reflection, since the class of a running query is in another package in Spark 4.0. */
  public static String checkpointOf(SparkSession spark, String query)
      throws ReflectiveOperationException {
    Map<UUID, ?> running = spark.sharedState().activeStreamingQueries();
    Object execution =
        Objects.requireNonNull(running.get(UUID.fromString(query)), "The query has stopped");
    return (String) execution.getClass().getMethod("resolvedCheckpointRoot").invoke(execution);
  }

  /** The table that a stream writes, which later releases keep in a relation. */
  public static Optional<Object> sinkOf(LogicalPlan write) {
    return IntStream.range(0, write.productArity())
        .mapToObj(write::productElement)
        .map(part -> part instanceof DataSourceV2Relation relation ? relation.table() : part)
        .filter(Table.class::isInstance)
        .findFirst();
  }

  /** Comes before any call that another Spark would answer with a linkage error. */
  public static void requireSupported() {
    if (!isSupported()) {
      throw refusal();
    }
  }

  public static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException(
        "spark-lance needs Spark 4 with Scala 2.13, and this is Spark %s. Run the job on Spark 4."
            .formatted(version()));
  }

  private static String version() {
    return package$.MODULE$.SPARK_VERSION();
  }
}
