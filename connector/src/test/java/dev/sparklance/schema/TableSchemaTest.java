package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class TableSchemaTest {
  /**
   * The stop of a stream interrupts its thread, and Spark would report this failure as the
   * stream's.
   */
  @Test
  void anInterruptedThreadCanSendIt() {
    TableSchema schema =
        new TableSchema(List.of(Fields.of("é", ArrowType.Utf8.INSTANCE, true)), Map.of("k", "v"));
    Thread.currentThread().interrupt();
    try {
      assertThat(SerializationUtils.roundtrip(schema).arrow()).isEqualTo(schema.arrow());
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
