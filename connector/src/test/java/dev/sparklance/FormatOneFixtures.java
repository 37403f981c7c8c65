package dev.sparklance;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Wrote the tables and the checkpoint in resources/format-1, with the connector of commit ac9b2e9.
 * They stand for what users have stored, so they are never written again.
 */
public final class FormatOneFixtures {
  private FormatOneFixtures() {}

  private static final String STATEMENTS =
      """
      CREATE TABLE cat.docs (id INT NOT NULL, tag VARCHAR(5) DEFAULT 'new', body STRING,
          v ARRAY<FLOAT>, meta STRING, kind STRING, s STRUCT<n: INT, l: ARRAY<INT>>, gone INT)
        USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)', 'meta.lance.type' = 'json',
          'kind.lance.type' = 'dictionary(string, int16)', update_mode = 'columns');
      INSERT INTO cat.docs WITH (commit_label = 'first load')
        SELECT id, concat('t', id % 3), concat('word', id, ' common'), array(float(id), 1F),
          to_json(struct(id)), concat('k', id % 2), IF(id % 5 = 0, NULL, struct(id, array(id))), id
        FROM range(0, 300, 1, 2);
      CALL cat.system.create_tag('docs', 'loaded');
      UPDATE cat.docs SET tag = 'hot' WHERE id < 10;
      DELETE FROM cat.docs WHERE id % 50 = 7;
      ALTER TABLE cat.docs DROP COLUMN gone;
      CALL cat.system.add_columns('docs', map('twice', 'id * 2'));
      CREATE INDEX by_id ON cat.docs USING btree (id);
      CREATE INDEX by_tag ON cat.docs USING bitmap (tag);
      CREATE INDEX words ON cat.docs USING fts (body);
      CREATE INDEX near ON cat.docs USING ivf_sq (v);
      CREATE INDEX by_twice ON cat.docs USING btree (twice);
      CALL cat.system.set_type('docs', 'twice', 'BIGINT');
      INSERT INTO cat.docs (id, body, v) VALUES (300, 'late word', array(300F, 1F));
      CREATE TABLE cat.media USING lance TBLPROPERTIES ('image.lance.type' = 'blob') AS
        SELECT id, 0 n, IF(id = 1, NULL, binary(repeat(id, 3))) image FROM range(0, 4, 1, 1);
      UPDATE cat.media SET n = 1 WHERE id = 2;
      CREATE TABLE cat.events USING lance AS SELECT id FROM range(0, 3, 1, 1);
      CREATE TABLE cat.copy (id BIGINT) USING lance\
      """;

  public static void main(String[] arguments) throws Exception {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog")
            .config("spark.sql.catalog.cat.root", arguments[0] + "/root")
            .getOrCreate();
    for (String statement : STATEMENTS.split(";\n", -1)) {
      spark.sql(statement);
    }
    copy(spark, arguments[0]);
    spark.sql("INSERT INTO cat.events VALUES (3)");
    copy(spark, arguments[0]);
    spark.sql("CALL cat.system.cleanup('copy', retain_last => 1)");
    spark.stop();
  }

  private static void copy(SparkSession spark, String folder) throws Exception {
    spark
        .readStream()
        .table("cat.events")
        .writeStream()
        .option("checkpointLocation", folder + "/checkpoint")
        .trigger(Trigger.AvailableNow())
        .toTable("cat.copy")
        .awaitTermination();
  }
}
