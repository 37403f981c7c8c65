package dev.sparklance.examples;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;

/** The sentence model all-MiniLM-L6-v2, loaded once in each JVM that embeds. */
final class MiniLm {
  static final int DIMENSION = 384;

  private static final EmbeddingModel MODEL = load();

  private MiniLm() {}

  static float[] embed(String text) {
    return MODEL.embed(text).content().vector();
  }

  private static EmbeddingModel load() {
    // Otherwise the tokenizer's library reports its use over the network.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    return new AllMiniLmL6V2QuantizedEmbeddingModel();
  }
}
