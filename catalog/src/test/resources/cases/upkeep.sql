-- The procedures and table functions, so that they run on every supported Spark.


-- case: backfill_index_compact_and_search
CREATE TABLE ${t} USING ${format} AS SELECT id, 'w' || id AS text FROM range(0, 300, 1, 3);
CALL lance.system.add_columns('${t}', map('v', 'array(float(id), 1F)'), types => map('v', 'vector(2)'));
CREATE INDEX near ON ${t} USING ivf_flat (v);
CREATE INDEX words ON ${t} USING fts (text);
DELETE FROM ${t} WHERE id < 10;
CALL lance.system.compact('${t}');
CALL lance.system.cleanup('${t}', retain_last => 1);
SELECT id FROM vector_search('${t}', array(0F, 1F), 2);
--> 10
--> 11
SELECT id FROM text_search('${t}', 'w1 w20', 5);
--> 20


-- case: branch_and_restore
CREATE TABLE ${t} USING ${format} AS SELECT 1 AS id;
CALL lance.system.create_branch('${t}', 'dev');
UPDATE ${t}.branch_dev SET id = 2;
DELETE FROM ${t};
CALL lance.system.restore('${t}', 1);
SELECT id FROM ${t} UNION ALL SELECT id FROM ${t}.branch_dev ORDER BY id;
--> 1
--> 2


-- case: changes_reach_rows_with_nulls_in_other_columns
CREATE TABLE ${t} (id INT, n INT, s STRING) USING ${format};
INSERT INTO ${t} VALUES (1, NULL, 'a'), (2, 2, NULL), (3, NULL, NULL), (4, 4, 'd');
CREATE INDEX by_id ON ${t} USING btree (id);
MERGE INTO ${t} t USING (SELECT * FROM VALUES (1), (4) AS v(id)) s ON t.id = s.id AND (t.n IS NULL OR t.n > 0) WHEN MATCHED THEN UPDATE SET s = 'merged';
DELETE FROM ${t} WHERE id IN (SELECT 3) OR s = 'none';
UPDATE ${t} SET n = 0 WHERE id IN (SELECT 2) OR s = 'none';
SELECT * FROM ${t} ORDER BY id;
--> 1|NULL|merged
--> 2|0|NULL
--> 4|4|merged
