package dev.sparklance.scan.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.option.FileFormat;
import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How fragments are shared among tasks, without a session or a table. */
class SplitPlannerTest {
  @Test
  void smallFragmentsShareATaskAndALargeOneIsCut() {
    assertThat(
            planner(FileFormat.V2_2, false, 1)
                .split(IntStream.range(0, 5).mapToObj(id -> Tables.fragment(id, 10)).toList()))
        .singleElement()
        .satisfies(
            split ->
                assertThat(split.ranges()).singleElement().isInstanceOf(ScanRange.Fragments.class));
    assertThat(planner(FileFormat.V2_2, false, 1).split(List.of(Tables.fragment(0, 1_000_000))))
        .hasSize(4)
        .allSatisfy(
            split ->
                assertThat(split.ranges())
                    .singleElement()
                    .satisfies(range -> assertThat(range.rows()).isBetween(235_000L, 265_000L)));
  }

  @Test
  void aShrunkenCostModelCutsASmallFragment() {
    assertThat(planner(FileFormat.V2_2, false, 4096).split(List.of(Tables.fragment(0, 120))))
        .hasSize(4);
  }

  @Test
  void aLegacyFragmentIsNeverCut() {
    assertThat(planner(FileFormat.LEGACY, false, 1).split(List.of(Tables.fragment(0, 1_000_000))))
        .singleElement()
        .satisfies(split -> assertThat(split.slices()).allMatch(FragmentSlice::isWhole));
  }

  @Test
  void aWindowCountsLiveRows() {
    List<DataFragment> fragments =
        List.of(
            Tables.deleting(4, Tables.fragment(0, 10)),
            Tables.fragment(1, 10),
            Tables.fragment(2, 10));
    assertThat(
            slices(planner(FileFormat.V2_2, false, 1).split(fragments, 5, 9)).stream()
                .map(slice -> slice.fragment().id() + ":" + slice.from() + "-" + slice.to()))
        .containsExactly("0:5-6", "1:0-3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyRowIsInOneSplit(boolean selective) {
    Random random = new Random(7);
    for (int trial = 0; trial < 300; trial++) {
      List<DataFragment> fragments =
          IntStream.range(0, random.nextInt(12))
              .mapToObj(id -> Tables.fragment(id, 2 + random.nextInt(1 << random.nextInt(21))))
              .map(fragment -> Tables.deleting(random.nextLong(fragment.storedRows()), fragment))
              .toList();
      List<Split> splits =
          planner(FileFormat.V2_2, selective, 1 << random.nextInt(12)).split(fragments);
      Map<Integer, Long> reached = new HashMap<>();
      for (FragmentSlice slice : slices(splits)) {
        assertThat(slice.from())
            .isEqualTo(reached.getOrDefault(slice.fragment().id(), 0L))
            .isLessThan(slice.to());
        reached.put(slice.fragment().id(), slice.to());
      }
      assertThat(reached)
          .isEqualTo(
              fragments.stream()
                  .collect(
                      Collectors.toMap(
                          DataFragment::id,
                          fragment -> selective ? fragment.storedRows() : fragment.liveRows())));
      assertThat(slices(Split.uncut(splits)))
          .hasSameSizeAs(fragments)
          .allMatch(FragmentSlice::isWhole);
    }
  }

  private static List<FragmentSlice> slices(List<Split> splits) {
    return splits.stream().flatMap(split -> split.slices().stream()).toList();
  }

  private static SplitPlanner planner(FileFormat format, boolean selective, int divisor) {
    return new SplitPlanner(
        Tables.version(1, format, Tables.SCHEMA, List.of()).capabilities(),
        selective,
        false,
        fragment -> 32,
        new CostModel(divisor),
        new SplitPlanner.Capacity(4, 128 << 20, 0));
  }
}
