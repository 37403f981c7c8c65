package dev.sparklance.examples;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Three files of changes: 1,000 accounts open, every tenth upgrades, every fiftieth closes. */
final class SampleChanges {
  private static final List<String> FILES =
      List.of(
          "SELECT id seq, 'upsert' op, id, 'free' plan, 0 balance FROM range(1000)",
          "SELECT 1000 + id seq, 'upsert' op, id, 'pro' plan, 25 balance FROM range(0, 1000, 10)",
          "SELECT 2000 + id seq, 'delete' op, id FROM range(0, 1000, 50)");

  private SampleChanges() {}

  /** Returns their directory. */
  static String write(SparkSession spark) throws IOException {
    String directory = Program.temporaryPath("changes");
    FILES.forEach(query -> spark.sql(query).coalesce(1).write().mode("append").json(directory));
    return directory;
  }
}
