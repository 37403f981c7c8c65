package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.tpcds.TpcdsQueries;
import dev.sparklance.benchmarks.tpch.TpchQueries;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A standard set of queries. None may be slower than in a peer, and their geometric mean has a
 * target.
 */
record Suite(String name, Target target, List<Workload> queries) {
  static final List<Suite> ALL =
      List.of(
          tpch("TPC-H", Source.TPCH, Target.timesParquet(1.3)),
          tpch("bucketed TPC-H", Source.TPCH_BUCKETED, Target.timesAll(1.5)),
          new Suite(
              "TPC-DS",
              Target.timesAll(1.4),
              TpcdsQueries.NAMES.stream()
                  .map(name -> query("TPC-DS Q" + name, Source.TPCDS, tpcds(name)))
                  .toList()));

  private static Suite tpch(String name, Source source, Target target) {
    return new Suite(
        name,
        target,
        IntStream.rangeClosed(1, TpchQueries.COUNT)
            .mapToObj(
                number ->
                    query(
                        "%s Q%02d".formatted(name, number),
                        source,
                        Read.query(TpchQueries.text(number, table -> "${table}_" + table))))
            .toList());
  }

  private static Read tpcds(String name) {
    String sql = TpcdsQueries.text(name);
    return (table, round) -> {
      table.useNamespace();
      return table.frame(sql);
    };
  }

  private static Workload query(String name, Source source, Read read) {
    return Workload.read(name, source, read).aimingAt(Target.timesAll(1));
  }
}
