package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reciprocal rank fusion: a row scores 1 / (60 + its rank) in each ranking that has it. */
final class RankFusion {
  private static final int DAMPING = 60;

  private RankFusion() {}

  static List<SearchHit> of(List<List<SearchHit>> rankings, int k) {
    Map<Long, Float> scores = new HashMap<>();
    for (List<SearchHit> ranking : rankings) {
      for (int rank = 1; rank <= ranking.size(); rank++) {
        scores.merge(ranking.get(rank - 1).rowId(), 1f / (DAMPING + rank), Float::sum);
      }
    }
    BestHits best = BestHits.highest(k);
    scores.forEach((rowId, score) -> best.add(new SearchHit(rowId, score)));
    return best.toList();
  }
}
