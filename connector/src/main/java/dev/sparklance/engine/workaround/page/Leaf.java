package dev.sparklance.engine.workaround.page;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A field that has pages of its own, with the structs and lists above it. These are its layers,
 * numbered from the top-level column down. A set of layers is a mask of bits.
 */
final class Leaf {
  final Field field;
  final int depth;
  final long lists;

  /** The layer of the list nearest to the values, or -1. */
  final int innermostList;

  private final List<Field> layers;
  private final List<Integer> positions;

  private Leaf(List<Field> layers, List<Integer> positions) {
    this.layers = layers;
    this.positions = positions;
    depth = layers.size() - 1;
    field = layers.get(depth);
    lists =
        IntStream.range(0, depth)
            .filter(layer -> Nesting.isList(layers.get(layer)))
            .mapToLong(layer -> 1L << layer)
            .sum();
    innermostList = Long.SIZE - 1 - Long.numberOfLeadingZeros(lists);
  }

  static List<Leaf> of(List<Field> columns) {
    return beneath(List.of(), List.of(), columns).toList();
  }

  private static Stream<Leaf> beneath(List<Field> above, List<Integer> path, List<Field> fields) {
    return IntStream.range(0, fields.size())
        .boxed()
        .flatMap(i -> within(new Leaf(plus(above, fields.get(i)), plus(path, i))));
  }

  /** Lance's own blobs and vectors of structs have encoders that work by other rules. */
  private static Stream<Leaf> within(Leaf node) {
    Field field = node.field;
    if (Fields.isBlob(field)
        || field.getType() instanceof ArrowType.Null
        || (node.isVector() && Fields.item(field).getType() instanceof ArrowType.Struct)) {
      return Stream.empty();
    }
    return field.getChildren().isEmpty() || node.isVector() || Nesting.isPacked(field)
        ? Stream.of(node)
        : beneath(node.layers, node.positions, field.getChildren());
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }

  /** The position of its top-level column. */
  int column() {
    return positions.get(0);
  }

  boolean isList(int layer) {
    return (lists >> layer & 1) != 0;
  }

  boolean isVector() {
    return field.getType() instanceof ArrowType.FixedSizeList;
  }

  /** The structs that have a list somewhere beneath them. */
  long structsAboveLists() {
    return innermostList < 0 ? 0 : ((1L << innermostList) - 1) & ~lists;
  }

  /** The layers that a NULL makes NULL. Lance passes a struct's down to the next list or value. */
  long reachOfNull(int layer) {
    int last = layer + Long.numberOfTrailingZeros((lists | 1L << depth) >>> layer);
    return (2L << last) - (1L << layer);
  }

  /** The data of each layer in a batch. */
  FieldData[] in(List<FieldData> columns) {
    FieldData[] path = new FieldData[depth + 1];
    for (int layer = 0; layer <= depth; layer++) {
      path[layer] = (layer == 0 ? columns : path[layer - 1].children()).get(positions.get(layer));
    }
    return path;
  }

  /** Its name as users write it. */
  String name() {
    List<String> steps = new ArrayList<>(List.of(layers.get(0).getName()));
    for (int layer = 1; layer <= depth; layer++) {
      if (!(layers.get(layer - 1).getType() instanceof ArrowType.Map)) {
        steps.add(isList(layer - 1) ? "element" : layers.get(layer).getName());
      }
    }
    return String.join(".", steps);
  }
}
