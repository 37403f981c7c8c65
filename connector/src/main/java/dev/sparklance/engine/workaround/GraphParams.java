package dev.sparklance.engine.workaround;

import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.VectorIndexParams;

/** lance-core 7 builds a graph of whole vectors, but its Java builder refuses to ask for one. */
public final class GraphParams {
  private GraphParams() {}

  public static VectorIndexParams with(VectorIndexParams params, HnswBuildParams graph) {
    try {
      FieldUtils.writeDeclaredField(params, "hnswParams", Optional.of(graph), true);
      return params;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(
          "This lance-core keeps an index's parameters in another way", e);
    }
  }
}
