package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.testing.LanceTest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** A file with a long run of NULL lists, as lance-core 7 writes it when left alone. */
class DamagedFilesTest extends LanceTest {
  private static final int ROWS = 110_000;

  @ParameterizedTest
  @ValueSource(ints = {65_600, 70_000})
  void theDamagedRowsFailAndTheOthersAreRead(int nulls) throws IOException {
    writeWithNullsFrom(20_000, nulls);

    for (String query :
        List.of(
            "SELECT count(x) FROM cat.t",
            "SELECT sum(x[0] - id) FROM cat.t",
            "SELECT id, x FROM cat.t WHERE id = 50000")) {
      assertFails(query).contains("Lance table cat.default.t", "damaged when it was written");
    }
    assertThat(rows("SELECT x FROM cat.t WHERE id IN (5, 100000)"))
        .containsExactly("[100000,100000,100000]", "[5,5,5]");
  }

  private void writeWithNullsFrom(int first, int nulls) throws IOException {
    ArrowType integer = new ArrowType.Int(32, true);
    Schema schema =
        new Schema(
            List.of(
                Fields.of("id", integer, true),
                Fields.of("x", ArrowType.List.INSTANCE, true, Fields.of("item", integer, true))));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (VectorSchemaRoot root = VectorSchemaRoot.create(schema, Native.allocator());
        ArrowStreamWriter out = new ArrowStreamWriter(root, null, bytes)) {
      UnionListWriter lists = ((ListVector) root.getVector("x")).getWriter();
      for (int id = 0; id < ROWS; id++) {
        ((IntVector) root.getVector("id")).setSafe(id, id);
        if (id < first || id >= first + nulls) {
          lists.setPosition(id);
          lists.startList();
          List.of(id, id, id).forEach(lists::writeInt);
          lists.endList();
        }
      }
      root.setRowCount(ROWS);
      out.writeBatch();
    }
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(
          Native.allocator(),
          new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), Native.allocator()),
          stream);
      Dataset.write().allocator(Native.allocator()).stream(stream)
          .uri(pathOf("t"))
          .execute()
          .close();
    }
  }
}
