package dev.sparklance.engine.index;

import dev.sparklance.engine.scan.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/** Reads where the words are in the texts of a part that this lance-core has just written. */
final class WordPositions {
  private static final String POSITIONS = "_position";

  private WordPositions() {}

  static void forEachWithPhrase(TextPart part, TextQuery query, LongConsumer rowIds)
      throws Exception {
    List<Map<Integer, int[]>> words = new ArrayList<>();
    for (String word : query.words()) {
      words.add(of(part, word));
    }
    words.get(0).keySet().stream()
        .filter(text -> words.stream().allMatch(word -> word.containsKey(text)))
        .filter(text -> query.isWithinSlop(words.stream().map(word -> word.get(text)).toList()))
        .forEach(text -> rowIds.accept(part.rows().rowId(text)));
  }

  /** A word's positions, by the number of each text that has it. */
  static Map<Integer, int[]> of(TextPart part, String word) throws Exception {
    Map<Integer, int[]> positions = new HashMap<>();
    OptionalInt number = part.dictionary().numberOf(word);
    if (number.isEmpty()) {
      return positions;
    }
    int row = number.getAsInt();
    Postings.Cursor at = Objects.requireNonNull(part.readPostings(List.of(row)).get(row)).cursor();
    try (LanceFileReader file = Batches.openFile(part.table(), part.postingsFile());
        ArrowReader batches =
            file.readAll(null, new ArrayList<>(List.of(Range.of(row, row + 1))), 1)) {
      if (!batches.loadNextBatch()
          || !(batches.getVectorSchemaRoot().getVector(POSITIONS) instanceof ListVector lists)) {
        throw new IOException(
            "slop needs lance-core's usual text format. Unset LANCE_FTS_FORMAT_VERSION");
      }
      for (int text = lists.getElementStartIndex(0); at.text() != Postings.END; at.next()) {
        positions.put(at.text(), decode((ListVector) lists.getDataVector(), text++, at.count()));
      }
    }
    return positions;
  }

  /** A text's first value is the count. Full blocks follow as packed gaps, and the rest as ints. */
  private static int[] decode(ListVector texts, int text, int count) {
    int[] positions = new int[count];
    int[] gaps = new int[Postings.BLOCK_SIZE];
    int value = texts.getElementStartIndex(text);
    for (int from = 0; from < count; from += gaps.length) {
      ByteBuffer block =
          ByteBuffer.wrap(((LargeVarBinaryVector) texts.getDataVector()).get(++value))
              .order(ByteOrder.LITTLE_ENDIAN);
      if (count - from < gaps.length) {
        block.asIntBuffer().get(positions, from, count - from);
      } else {
        int position = block.getInt();
        Postings.Cursor.unpack(block, gaps);
        for (int i = 0; i < gaps.length; i++) {
          position += gaps[i];
          positions[from + i] = position;
        }
      }
    }
    return positions;
  }
}
