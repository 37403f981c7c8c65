-- Statements whose plans our rules change, in ways that differ between Spark's releases.

-- case: a_condition_on_constants_skips_and_leaves_the_plan
CREATE TABLE ${t} USING ${format} PARTITIONED BY (day) AS SELECT id, date_add(DATE'2024-01-30', int(id % 4)) day FROM range(40);
SELECT count(*), sum(id) FROM ${t} WHERE month(day) = 2;
--> 20|410
UPDATE ${t} SET id = -1 WHERE date_format(day, 'MM') = '01';
DELETE FROM ${t} WHERE dayofweek(day) = 6;
SELECT day, count(*), max(id) FROM ${t} GROUP BY day ORDER BY day;
--> 2024-01-30|10|-1
--> 2024-01-31|10|-1
--> 2024-02-01|10|38

-- case: analyze_and_partial_aggregates
CREATE TABLE ${t} USING ${format} AS SELECT id, string(id + 1000) s FROM range(0, 400, 1, 4);
DELETE FROM ${t} WHERE id = 399;
ANALYZE TABLE ${t} COMPUTE STATISTICS FOR ALL COLUMNS;
SELECT count(*), count(s), min(s), max(id) FROM ${t} WHERE id > 50;
--> 348|348|1051|398

-- case: a_merge_of_bucketed_tables_and_of_a_large_source
CREATE TABLE ${t} USING ${format} PARTITIONED BY (bucket(4, id), g) AS SELECT id, id div 50 g, 0L n FROM range(100);
CREATE TABLE ${u} USING ${format} PARTITIONED BY (bucket(4, id)) AS SELECT id, id div 50 g, 1L n FROM range(90, 110);
SET spark.sql.autoBroadcastJoinThreshold = -1;
MERGE INTO ${t} t USING ${u} u ON t.id = u.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
MERGE INTO ${t} t USING (SELECT id, 1L g, 10L n FROM range(50, 55)) u ON t.g = u.g AND t.id = u.id WHEN MATCHED THEN UPDATE SET n = u.n;
SELECT g, sum(n) FROM ${t} GROUP BY g ORDER BY g;
--> 0|0
--> 1|60
--> 2|10
SELECT count(*), count(u.id) FROM ${t} t LEFT JOIN (SELECT * FROM ${u} WHERE id = 95) u ON t.id = u.id;
--> 110|1
SELECT count(*), count(u.id) FROM ${t} t LEFT JOIN (SELECT * FROM ${u} WHERE id > 500) u ON t.id = u.id;
--> 110|0

-- case: a_subquery_that_statistics_answer
CREATE TABLE ${t} USING ${format} AS SELECT id FROM range(0, 400, 1, 4);
DELETE FROM ${t} WHERE id > (SELECT max(id) FROM ${t}) - 100;
SELECT count(*), sum(id) FROM ${t} WHERE id >= (SELECT max(id) - 1 FROM ${t});
--> 2|597
