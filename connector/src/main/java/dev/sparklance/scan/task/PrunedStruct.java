package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.scan.vector.StructColumn;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.ColumnNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Reads only some fields of a struct. A scan returns them flat, where a null struct looks like a
 * struct of nulls, so the rows in which they are all null are fetched again to tell which.
 */
final class PrunedStruct implements ColumnSource {
  /** A struct that is cut down, or a field that is read whole and has a {@code source}. */
  private record Node(
      List<String> path,
      DataType type,
      boolean nullable,
      List<Node> children,
      Optional<ColumnSource> source) {
    Stream<List<String>> leaves() {
      return source.isPresent() ? Stream.of(path) : children.stream().flatMap(Node::leaves);
    }
  }

  private final Snapshot snapshot;
  private final Node root;

  private PrunedStruct(Snapshot snapshot, Node root) {
    this.snapshot = snapshot;
    this.root = root;
  }

  /** Nothing if the column must be read whole, or may as well be. */
  static Optional<ColumnSource> of(ReadSpec spec, StructField column) {
    Snapshot snapshot = spec.snapshot();
    Node root = node(spec, List.of(column.name()), column.dataType());
    boolean prunable =
        root.source().isEmpty()
            && snapshot.capabilities().canReadParts()
            && root.leaves().allMatch(path -> isProjectable(snapshot, path));
    return prunable ? Optional.of(new PrunedStruct(snapshot, root)) : Optional.empty();
  }

  /** A field that was added after a fragment was written says nothing there about its parent. */
  private static boolean isProjectable(Snapshot snapshot, List<String> path) {
    Field field = snapshot.schema().find(path).orElseThrow();
    return path.stream().allMatch(ColumnNames::isAddressable)
        && !Fields.holdsBlob(field)
        && snapshot.schema().showsNullParents(path)
        && Fields.flatten(field)
            .map(Fields::id)
            .anyMatch(snapshot.metadata().fieldsInEveryFragment()::contains);
  }

  private static Node node(ReadSpec spec, List<String> path, DataType type) {
    Field field = spec.snapshot().schema().find(path).orElseThrow();
    if (Fields.isPlainStruct(field) && type instanceof StructType struct && struct.nonEmpty()) {
      List<Node> children =
          Arrays.stream(struct.fields())
              .map(
                  child ->
                      node(
                          spec,
                          Stream.concat(path.stream(), Stream.of(child.name())).toList(),
                          child.dataType()))
              .toList();
      if (children.size() < field.getChildren().size()
          || children.stream().anyMatch(child -> child.source().isEmpty())) {
        return new Node(path, type, field.isNullable(), children, Optional.empty());
      }
    }
    return new Node(
        path, type, field.isNullable(), List.of(), Optional.of(Projection.whole(spec, path, type)));
  }

  @Override
  public List<List<String>> paths() {
    return Stream.concat(root.leaves(), Stream.of(ROW_ID)).toList();
  }

  @Override
  public ColumnVector column(Batches batch) {
    return column(root, batch, new BitSet());
  }

  /** Adds to {@code proven} the rows in which this node shows that its parents are not null. */
  private ColumnVector column(Node node, Batches batch, BitSet proven) {
    if (node.source().isPresent()) {
      ColumnVector leaf = node.source().get().column(batch);
      if (leaf.hasNull()) {
        IntStream.range(0, batch.rows()).filter(row -> !leaf.isNullAt(row)).forEach(proven::set);
      } else {
        proven.set(0, batch.rows());
      }
      return leaf;
    }
    BitSet present = new BitSet();
    List<ColumnVector> children =
        node.children().stream().map(child -> column(child, batch, present)).toList();
    proven.or(present);
    BitSet doubtful = new BitSet();
    if (node.nullable()) {
      doubtful.set(0, batch.rows());
      doubtful.andNot(present);
    }
    return new StructColumn(
        node.type(), children, doubtful.isEmpty() ? doubtful : nullsAmong(doubtful, node, batch));
  }

  private BitSet nullsAmong(BitSet doubtful, Node node, Batches batch) {
    ColumnVector rowIds = Columns.ofRowNumbers(batch.vector(ROW_ID));
    BitSet nulls = new BitSet();
    PrimitiveIterator.OfInt rows = doubtful.stream().iterator();
    try (Batches again =
        Batches.take(
            snapshot,
            doubtful.stream().mapToObj(rowIds::getLong).toList(),
            node.leaves().limit(1).toList())) {
      while (again.next()) {
        List<FieldVector> chain = new ArrayList<>(List.of(again.vector(node.path().subList(0, 1))));
        node.path().stream()
            .skip(1)
            .forEach(name -> chain.add(Columns.child(chain.get(chain.size() - 1), name)));
        for (int i = 0; i < again.rows(); i++) {
          int fetched = i;
          nulls.set(rows.nextInt(), chain.stream().anyMatch(struct -> struct.isNull(fetched)));
        }
      }
    }
    return nulls;
  }
}
