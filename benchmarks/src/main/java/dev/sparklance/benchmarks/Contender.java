package dev.sparklance.benchmarks;

/** What a column of the report times: a format, or a floor. */
interface Contender {
  String title();
}
