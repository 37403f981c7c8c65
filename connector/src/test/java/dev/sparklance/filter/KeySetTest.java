package dev.sparklance.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySetTest {
  @ParameterizedTest
  @CsvSource({
    "0, 3000, true",
    "-9223372036854775808, 70000, true",
    "9223372036854770000, 5807, true",
    "-4000000000000000000, 9000000000000000000, false"
  })
  void hasEveryKeyAndFewOthers(long least, long span, boolean exact) {
    SplittableRandom random = new SplittableRandom(span);
    TreeSet<Long> keys =
        random
            .longs(1000, least, least + span)
            .boxed()
            .collect(Collectors.toCollection(TreeSet::new));
    KeySet set = KeySet.of(keys.stream().mapToLong(Long::longValue).toArray());
    assertThat(set.exact()).isEqualTo(exact);
    assertThat(set.size()).isBetween(keys.size() * 98L / 100, (long) keys.size());
    assertThat(keys).allMatch(set::mayContain);
    assertThat(
            random
                .longs(10_000, least, least + span)
                .filter(key -> set.mayContain(key) && !keys.contains(key))
                .count())
        .isLessThanOrEqualTo(exact ? 0 : 150);
    random
        .longs(3000, least, least + span - 200)
        .forEach(
            from -> {
              long to = from + random.nextInt(200) / (1 + random.nextInt(50));
              long count = keys.subSet(from, true, to, true).size();
              assertThat(set.countBetween(from, to, Long.MAX_VALUE))
                  .as("%d to %d", from, to)
                  .isBetween(count, exact ? count : set.size());
            });
  }

  @Test
  void theExtremesAndNothing() {
    assertThat(List.of(Long.MIN_VALUE, Long.MAX_VALUE))
        .allMatch(KeySet.of(new long[] {Long.MIN_VALUE, Long.MAX_VALUE})::mayContain);
    KeySet empty = KeySet.of(new long[0]);
    assertThat(List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE)).noneMatch(empty::mayContain);
    assertThat(empty.countBetween(Long.MIN_VALUE, Long.MAX_VALUE, 1)).isZero();
  }
}
