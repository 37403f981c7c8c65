package dev.sparklance.layout;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.BucketTransform;
import org.apache.spark.sql.connector.expressions.ClusterByTransform;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortedBucketTransform;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * How our writers arrange a table's rows in files. It promises readers nothing, since other clients
 * do not follow it.
 *
 * @param partitioning a file holds rows of one partition
 * @param clustering the paths of the columns that rows are sorted by
 */
public record Layout(List<PartitionField> partitioning, List<List<String>> clustering)
    implements Serializable {

  public static final Layout NONE = new Layout(List.of(), List.of());

  /** A curve through more columns would keep few values of any together. */
  private static final int MOST_CLUSTERING_COLUMNS = 8;

  /** The layout that a statement asks for, with its columns as they were typed. */
  public static Layout of(Transform... transforms) {
    List<PartitionField> partitioning = new ArrayList<>();
    List<List<String>> clustering = new ArrayList<>();
    for (Transform transform : transforms) {
      if (transform.name().equals("cluster_by")) {
        clustering.addAll(paths(List.of(transform.references())));
      } else if (transform instanceof SortedBucketTransform sorted) {
        partitioning.add(
            PartitionField.of(new BucketTransform(sorted.numBuckets(), sorted.columns())));
        clustering.addAll(paths(Scala.list(sorted.sortedColumns())));
      } else {
        partitioning.add(PartitionField.of(transform));
      }
    }
    return new Layout(List.copyOf(partitioning), List.copyOf(clustering));
  }

  public static List<List<String>> paths(List<NamedReference> columns) {
    return columns.stream().map(column -> List.of(column.fieldNames())).toList();
  }

  public boolean isEmpty() {
    return equals(NONE);
  }

  public boolean isPartitioned() {
    return !partitioning.isEmpty();
  }

  /** The paths of all the columns that it uses. */
  public List<List<String>> columns() {
    return Stream.concat(partitioning.stream().map(PartitionField::column), clustering.stream())
        .distinct()
        .toList();
  }

  /** Whether a row's partition depends on a top-level column. */
  public boolean partitionsBy(String column) {
    return partitioning.stream().anyMatch(field -> field.column().get(0).equals(column));
  }

  public Transform[] toTransforms() {
    List<NamedReference> sorted =
        clustering.stream().map(path -> Expressions.column(quote(path))).toList();
    return Stream.concat(
            partitioning.stream().map(PartitionField::toTransform),
            sorted.isEmpty()
                ? Stream.empty()
                : Stream.of(new ClusterByTransform(Scala.seq(sorted))))
        .toArray(Transform[]::new);
  }

  /** The names and types of a partition's key. */
  public StructType keyType(TableSchema schema) {
    return new StructType(
        partitioning.stream()
            .map(
                field ->
                    DataTypes.createStructField(
                        field.name(),
                        field.resultType(LayoutColumns.typeOf(schema, field.column())),
                        true))
            .toArray(StructField[]::new));
  }

  /** This layout with its columns spelt as a schema has them. It is refused unless they suit it. */
  public Layout resolvedIn(TableSchema schema) {
    Layout resolved =
        new Layout(
            partitioning.stream().map(field -> LayoutColumns.resolve(schema, field)).toList(),
            clustering.stream()
                .map(path -> LayoutColumns.resolve(schema, path, "clustered"))
                .toList());
    if (resolved.partitioning.stream().map(PartitionField::name).distinct().count()
            < partitioning.size()
        || Set.copyOf(resolved.clustering).size() < clustering.size()) {
      throw Refusal.invalidArgument("%s has the same part twice. Give each once.".formatted(this));
    } else if (clustering.size() > MOST_CLUSTERING_COLUMNS) {
      throw Refusal.invalidArgument(
          "it cannot be clustered by %d columns. Give at most %d."
              .formatted(clustering.size(), MOST_CLUSTERING_COLUMNS));
    }
    return resolved;
  }

  /**
   * Whether a writer that states {@code asked} gets what it asks for. It may leave out either half.
   */
  public boolean satisfies(Layout asked, TableSchema schema) {
    Layout resolved = asked.resolvedIn(schema);
    return (resolved.partitioning.isEmpty() || resolved.partitioning.equals(partitioning))
        && (resolved.clustering.isEmpty() || resolved.clustering.equals(clustering));
  }

  public void require(Layout asked, TableSchema schema) {
    if (!satisfies(asked, schema)) {
      throw Refusal.invalidArgument(
          "it has %s, and the statement asks for %s. Leave that out, or change the table first with set_partitioning or ALTER TABLE ... CLUSTER BY."
              .formatted(this, asked));
    }
  }

  public void requirePossibleIn(FileFormat format) {
    if (!isEmpty() && format.isBefore(FileFormat.V2_0)) {
      throw Refusal.unsupported(
          "a table in the legacy format cannot be %s. Use data_storage_version=2.2."
              .formatted(this));
    }
  }

  static String quote(List<String> path) {
    return path.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
  }

  /** As SQL. */
  @Override
  public String toString() {
    List<String> clauses = new ArrayList<>();
    if (isPartitioned()) {
      clauses.add(
          partitioning.stream()
              .map(PartitionField::toString)
              .collect(Collectors.joining(", ", "PARTITIONED BY (", ")")));
    }
    if (!clustering.isEmpty()) {
      clauses.add(
          clustering.stream()
              .map(Layout::quote)
              .collect(Collectors.joining(", ", "CLUSTER BY (", ")")));
    }
    return isEmpty() ? "no partitioning or clustering" : String.join(" ", clauses);
  }
}
