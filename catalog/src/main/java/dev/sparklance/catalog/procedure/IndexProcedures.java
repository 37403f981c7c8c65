package dev.sparklance.catalog.procedure;

import java.util.stream.Stream;

/** The procedures that look after indexes. */
final class IndexProcedures {
  private IndexProcedures() {}

  static Stream<TableProcedure> all() {
    return Stream.of(new RefreshIndexesProcedure());
  }
}
