package dev.sparklance.engine.index;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.FilenameUtils;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;
import org.lance.util.Range;

/**
 * One part of a full-text index, read from its files. lance-core gives out only scores, and those
 * come from the word counts of a part, of an index with its deleted rows, or of a single scan.
 */
record TextPart(TableRef table, Location postingsFile, WordDictionary dictionary, TextRows rows) {
  static final String METADATA = "metadata.lance";

  /** Stands for the id of a row that must not count. */
  static final long GONE = -1;

  private static final String PARTS = "partitions";
  private static final String DICTIONARY_FORMAT = "token_set_format";
  private static final String FST = "fst";
  private static final String BLOCKS = "_posting";
  private static final String SIZE = "_length";
  private static final int BATCH_ROWS = 1 << 16;

  /**
   * The parts in a segment's folder, or nothing if an old writer laid them out in another way.
   *
   * @param rowIds is called once for each text, and gives the row id for the one that is stored
   */
  static Optional<List<TextPart>> all(TableRef table, Location folder, LongUnaryOperator rowIds)
      throws Exception {
    Map<String, String> metadata;
    try (LanceFileReader file = Batches.openFile(table, folder.child(METADATA))) {
      metadata = file.schema().getCustomMetadata();
    }
    if (!FST.equals(metadata.get(DICTIONARY_FORMAT))) {
      return Optional.empty();
    }
    List<TextPart> parts = new ArrayList<>();
    for (long id : IndexDefinition.JSON.readValue(metadata.get(PARTS), long[].class)) {
      String prefix = "part_" + id + "_";
      parts.add(
          new TextPart(
              table,
              folder.child(prefix + "invert.lance"),
              readDictionary(table, folder.child(prefix + "tokens.lance")),
              readRows(table, folder.child(prefix + "docs.lance"), rowIds)));
    }
    return Optional.of(parts);
  }

  Stream<String> fileNames() {
    String prefix = FilenameUtils.getName(postingsFile.path()).replace("invert.lance", "");
    return Stream.of("invert", "tokens", "docs").map(kind -> prefix + kind + ".lance");
  }

  /** Writes the metadata of no parts. */
  static void writeNone(TableRef table, Location metadata, IndexDefinition index) throws Exception {
    try (LanceFileWriter file = IndexFiles.writer(table, metadata)) {
      IndexFiles.writeNoRows(
          file, new Schema(List.of(Fields.of("deleted_fragments", new ArrowType.Binary(), false))));
      String params = IndexDefinition.JSON.valueToTree(index.options()).toString();
      file.addSchemaMetadata(
          new HashMap<>(Map.of(PARTS, "[]", DICTIONARY_FORMAT, FST, "params", params)));
    }
  }

  /** The words that are close enough to one of the query's count as that word. */
  WordCounts count(TextQuery query) throws Exception {
    List<List<Integer>> numbers =
        query.words().stream()
            .map(word -> dictionary.numbersNear(word, query.matching().fuzziness()))
            .toList();
    List<Integer> wanted = numbers.stream().flatMap(List::stream).distinct().sorted().toList();
    Map<Integer, Postings> found = wanted.isEmpty() ? Map.of() : readPostings(wanted);
    return new WordCounts(
        rows,
        numbers.stream()
            .map(near -> Postings.union(near.stream().map(found::get).toList()))
            .toList());
  }

  /** A word's number is its row in the file. */
  Map<Integer, Postings> readPostings(List<Integer> numbers) throws Exception {
    List<Range> ranges =
        new ArrayList<>(numbers.stream().map(number -> Range.of(number, number + 1)).toList());
    Map<Integer, Postings> found = new HashMap<>();
    try (LanceFileReader file = Batches.openFile(table, postingsFile);
        ArrowReader batches =
            file.readAll(new ArrayList<>(List.of(BLOCKS, SIZE)), ranges, BATCH_ROWS)) {
      boolean varints =
          "varint_delta_v1".equals(file.schema().getCustomMetadata().get("posting_tail_codec"));
      while (batches.loadNextBatch()) {
        VectorSchemaRoot batch = batches.getVectorSchemaRoot();
        ListVector lists = (ListVector) batch.getVector(BLOCKS);
        for (int row = 0; row < batch.getRowCount(); row++) {
          byte[][] blocks =
              IntStream.range(lists.getElementStartIndex(row), lists.getElementEndIndex(row))
                  .mapToObj(((LargeVarBinaryVector) lists.getDataVector())::get)
                  .toArray(byte[][]::new);
          int size = ((UInt4Vector) batch.getVector(SIZE)).get(row);
          found.put(
              numbers.get(found.size()),
              new Postings(
                  blocks,
                  size,
                  varints ? Postings.Packing.BITS_THEN_VARINTS : Postings.Packing.BITS_THEN_INTS));
        }
      }
    }
    return found;
  }

  private static WordDictionary readDictionary(TableRef table, Location location) throws Exception {
    try (LanceFileReader file = Batches.openFile(table, location);
        ArrowReader batches = file.readAll(null, null, 1)) {
      if (!batches.loadNextBatch()) {
        throw new IOException(location + " is empty. Rebuild the index");
      }
      return new WordDictionary(
          ((LargeVarBinaryVector) batches.getVectorSchemaRoot().getVector("_token_fst_bytes"))
              .get(0));
    }
  }

  private static TextRows readRows(TableRef table, Location location, LongUnaryOperator rowIds)
      throws Exception {
    try (LanceFileReader file = Batches.openFile(table, location);
        ArrowReader batches = file.readAll(null, null, BATCH_ROWS)) {
      TextRows.Builder rows = new TextRows.Builder(Math.toIntExact(file.numRows()));
      while (batches.loadNextBatch()) {
        VectorSchemaRoot batch = batches.getVectorSchemaRoot();
        UInt8Vector stored = (UInt8Vector) batch.getVector(ColumnNames.ROW_ID);
        UInt4Vector lengths = (UInt4Vector) batch.getVector("_num_tokens");
        for (int row = 0; row < batch.getRowCount(); row++) {
          long rowId = rowIds.applyAsLong(stored.get(row));
          rows.add(rowId, rowId == GONE ? 0 : lengths.get(row));
        }
      }
      return rows.build();
    }
  }
}
