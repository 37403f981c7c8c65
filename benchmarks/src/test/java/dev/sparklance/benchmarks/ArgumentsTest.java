package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ArgumentsTest {
  @Test
  void aWholeNamePicksOnlyItsRow() {
    assertThat(Arguments.parse("Write lineitem").workloads())
        .extracting(Workload::name)
        .containsExactly("write lineitem");
  }

  @Test
  void partOfANamePicksAllThatContainIt() {
    assertThat(Arguments.parse("write line").workloads())
        .extracting(Workload::name)
        .containsExactly("write lineitem", "stable ids: write lineitem");
  }
}
