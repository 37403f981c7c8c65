-- Booleans in an Arrow array that starts at an offset.

-- case: booleans_survive_a_large_distinct
CREATE TABLE ${t} USING ${format} AS SELECT id, hash(id) > 0 AS b FROM range(0, 300000, 1, 2);
SELECT count_if(b <> (hash(id) > 0)) FROM (SELECT DISTINCT id, b FROM ${t});
--> 0

-- case: booleans_survive_a_long_top_n
CREATE TABLE ${t} USING ${format} AS SELECT id, hash(id) > 0 AS b FROM range(0, 300000, 1, 2);
SELECT count_if(b <> (hash(id) > 0)) FROM (SELECT * FROM ${t} ORDER BY id LIMIT 40000);
--> 0

-- case: a_merge_by_a_boolean_deletes_the_right_rows
CREATE TABLE ${t} USING ${format} TBLPROPERTIES (enable_stable_row_ids = true) AS
  SELECT id, hash(id) > 0 AS b FROM range(0, 300002, 1, 1);
MERGE INTO ${t} t USING (SELECT id FROM range(300002)) s ON t.id = s.id WHEN MATCHED AND t.b THEN DELETE;
SELECT count_if(hash(id) > 0) FROM ${t};
--> 0
