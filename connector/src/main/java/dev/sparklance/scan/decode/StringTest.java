package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.ColumnDecoder;
import dev.sparklance.engine.decode.Selection;
import dev.sparklance.engine.decode.Values;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.KeySet;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A test of strings or binaries. Each entry of a page's dictionary is tested once. */
final class StringTest implements RowTest {
  private static final byte UNTESTED = -1;

  private final Predicate<UTF8String> test;
  private final ColumnDecoder column;
  private @Nullable Values dictionary;
  private byte[] byEntry = {};

  StringTest(Filter filter, ColumnDecoder column) {
    this.test = predicate(filter);
    this.column = column;
  }

  @Override
  public Selection keep(Selection rows) throws IOException {
    Values values = column.read(rows);
    Values entries = values.dictionary();
    Verdicts verdicts = new Verdicts(rows);
    if (entries == null) {
      testEach(values, verdicts.passes);
    } else {
      lookUp(values.numbers(), entries, verdicts.passes);
    }
    return verdicts.unlessNull(values).kept();
  }

  private void testEach(Values values, int[] passes) {
    for (int i = 0; i < passes.length; i++) {
      passes[i] = test.test(DecodedColumn.string(values, i)) ? 1 : 0;
    }
  }

  private void lookUp(long[] keys, Values entries, int[] passes) {
    if (!entries.equals(dictionary)) {
      dictionary = entries;
      byEntry = new byte[entries.numbers().length];
      Arrays.fill(byEntry, UNTESTED);
    }
    for (int i = 0; i < passes.length; i++) {
      int key = (int) keys[i];
      if (byEntry[key] == UNTESTED) {
        byEntry[key] = (byte) (test.test(DecodedColumn.string(entries, key)) ? 1 : 0);
      }
      passes[i] = byEntry[key];
    }
  }

  private static Predicate<UTF8String> predicate(Filter filter) {
    if (filter instanceof Filter.Comparison test) {
      UTF8String literal = string(test.literal());
      return value -> test.operator().holds(value.binaryCompare(literal));
    } else if (filter instanceof Filter.In test) {
      Set<UTF8String> literals =
          test.literals().stream().map(StringTest::string).collect(Collectors.toSet());
      return value -> literals.contains(value) != test.negated();
    } else if (filter instanceof Filter.Among test) {
      KeySet keys = test.keys().get();
      return value -> keys.mayContain(KeySet.keyOf(value));
    }
    return ((Filter.TextMatch) filter)::passes;
  }

  /** Spark orders binaries as it does strings, by their bytes. */
  private static UTF8String string(Object literal) {
    return literal instanceof byte[] bytes ? UTF8String.fromBytes(bytes) : (UTF8String) literal;
  }
}
