package dev.sparklance.engine.file;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.PageClashes;
import dev.sparklance.engine.workaround.SlicedBatches;
import dev.sparklance.engine.workaround.page.Digest;
import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.error.LanceException;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/**
 * Proves that a new data file gives back the values that went into it, by a checksum of each
 * column. It is for files that replace others, whose values would be lost with the next cleanup.
 */
public final class ReadBack {
  private static final long BATCH_BYTES = 4 << 20;

  private final TableRef table;
  private final Schema schema;
  private final int[] columns;
  private final List<Digest> written;
  private final List<Digest> read;
  private int rowsWritten;
  private int rowsRead;
  private int batchRows = 65_536;

  ReadBack(TableRef table, Schema schema) {
    this.table = table;
    this.schema = schema;
    columns = readableColumns(schema.getFields());
    written = schema.getFields().stream().map(Digest::new).toList();
    read = schema.getFields().stream().map(Digest::new).toList();
  }

  /**
   * lance-core's reader of single files miscounts the columns that follow a packed struct, such as
   * a blob's descriptor, and misreads empty blobs of the first generation.
   */
  private static int[] readableColumns(List<Field> fields) {
    int plain = (int) fields.stream().takeWhile(field -> !Nesting.holdsPacked(field)).count();
    boolean oneMore = plain < fields.size() && Nesting.isPacked(fields.get(plain));
    return IntStream.range(0, oneMore ? plain + 1 : plain)
        .filter(column -> !Fields.holdsBlob(fields.get(column)))
        .toArray();
  }

  /** Notes the file's next rows. */
  void expect(FilledBatch batch) {
    List<FieldData> data = batch.columns(schema);
    int rows = batch.rows().getLength();
    long bytes = 1;
    for (int column : columns) {
      written.get(column).add(data.get(column), 0, rows);
      bytes += data.get(column).bytes(0, rows);
    }
    rowsWritten += rows;
    if (bytes > BATCH_BYTES / 16) {
      batchRows = (int) Math.max(1, Math.min(batchRows, rows * BATCH_BYTES / bytes));
    }
  }

  void verify(DataFragment fragment) {
    if (columns.length == 0) {
      return;
    }
    Location file = table.location().child("data/" + fragment.files().get(0));
    try (LanceFileReader reader = Batches.openFile(table, file)) {
      readAll(reader);
    } catch (Exception e) {
      throw LanceException.explain(failure("cannot be read"), table.storage().hiddenIn(e));
    }
    for (int column : columns) {
      if (read.get(column).value() != written.get(column).value()) {
        String name = schema.getFields().get(column).getName();
        throw new LanceException(
            failure("returns other values for column '%s' than were written".formatted(name)),
            null);
      }
    }
  }

  private String failure(String why) {
    return "Lance table %s is left as it was. Check its storage and try again, as a new data file %s"
        .formatted(table, why);
  }

  private void readAll(LanceFileReader file) throws Exception {
    boolean singly = false;
    while (rowsRead < rowsWritten) {
      int before = rowsRead;
      try {
        if (singly) {
          readUpTo(file, Math.min(rowsWritten, rowsRead + Math.min(batchRows, 4096)), 1);
        } else {
          readUpTo(file, rowsWritten, batchRows);
        }
        singly = false;
      } catch (IOException e) {
        if (!PageClashes.explain(e) || (singly && rowsRead == before)) {
          throw e;
        }
        singly = true;
      }
    }
  }

  private void readUpTo(LanceFileReader file, int end, int rowsAtOnce) throws Exception {
    List<String> names =
        IntStream.of(columns)
            .mapToObj(column -> "`" + schema.getFields().get(column).getName() + "`")
            .toList();
    boolean all = columns.length == schema.getFields().size();
    List<AutoCloseable> ofBatch = new ArrayList<>();
    try (ArrowReader batches =
        file.readAll(all ? null : names, List.of(new Range(rowsRead, end)), rowsAtOnce)) {
      while (SlicedBatches.loadNextBatch(batches, ofBatch::add)) {
        VectorSchemaRoot batch = batches.getVectorSchemaRoot();
        for (int i = 0; i < columns.length; i++) {
          Field field = schema.getFields().get(columns[i]);
          read.get(columns[i])
              .add(FieldData.of(field, batch.getVector(i), batches), 0, batch.getRowCount());
        }
        rowsRead += batch.getRowCount();
        AutoCloseables.close(ofBatch);
        ofBatch.clear();
      }
    } finally {
      AutoCloseables.close(ofBatch);
    }
    if (rowsRead != end) {
      throw new IOException("it has %d rows instead of %d".formatted(rowsRead, end));
    }
  }
}
