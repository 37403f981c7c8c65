package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.spark.Cluster;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Where the parts of a search run. */
public enum SearchLocation {
  OVER_EXECUTORS,
  /** For a search that is itself one of many in a task. */
  IN_THIS_THREAD;

  interface Search<T> extends Serializable {
    List<SearchHit> in(T part);
  }

  <T extends Serializable> void run(List<T> parts, Search<T> search, BestHits best) {
    if (this == OVER_EXECUTORS) {
      Cluster.map(parts, part -> new ArrayList<>(search.in(part)))
          .forEach(hits -> hits.forEach(best::add));
    } else {
      parts.forEach(part -> search.in(part).forEach(best::add));
    }
  }
}
