-- With Delta's extension, and its catalog as spark_catalog.

-- case: rows_go_to_delta_and_back
CREATE TABLE ${t} (id INT, s STRING, v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)');
INSERT INTO ${t} VALUES (1, 'a', array(1, 0)), (2, 'b', array(0, 1));
CREATE TABLE d USING delta AS SELECT id + 1 id, s, v FROM ${t};
MERGE INTO ${t} t USING d ON t.id = d.id
  WHEN MATCHED THEN UPDATE SET s = d.s WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} ORDER BY id;
--> 1|a|[1.0,0.0]
--> 2|a|[0.0,1.0]
--> 3|b|[0.0,1.0]
SELECT version, rows_inserted, rows_updated FROM ${t}.history WHERE operation = 'merge';
--> 3|1|1
MERGE INTO d USING ${t} s ON d.id = s.id
  WHEN MATCHED AND s.s = 'b' THEN DELETE WHEN NOT MATCHED THEN INSERT *;
CREATE TABLE ice.db.names USING iceberg AS SELECT * FROM VALUES (1, 'one'), (3, 'three') AS (id, name);
CREATE TABLE ${u} USING lance AS
  SELECT id, d.s, name FROM ${t} JOIN d USING (id) JOIN ice.db.names USING (id);
SELECT * FROM ${u};
--> 1|a|one
SELECT _query.id, id FROM knn_join('${t}', 'd', 'v', 1, filter => 'id < 3') ORDER BY 1;
--> 1|1
--> 2|1

-- case: paths_take_every_statement
CREATE TABLE lance.`${test.directory}/path` AS SELECT 1 id, 'a' s;
INSERT INTO lance.`${test.directory}/path` BY NAME SELECT 'b' s, 2 id;
UPDATE lance.`${test.directory}/path` SET s = 'c' WHERE id = 1;
ALTER TABLE lance.`${test.directory}/path` RENAME COLUMN s TO text;
ALTER TABLE lance.`${test.directory}/path` ALTER COLUMN id SET NOT NULL;
CALL lance.system.add_columns('${test.directory}/path', map('n', 'id * 2'));
DELETE FROM lance.`${test.directory}/path` WHERE id = 2;
MERGE WITH SCHEMA EVOLUTION INTO lance.`${test.directory}/path` t
  USING (SELECT 3 id, 'd' text, 6 n, true extra) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM lance.`${test.directory}/path` ORDER BY id;
--> 1|c|2|NULL
--> 3|d|6|true
SELECT * FROM lance.`${test.directory}/path` VERSION AS OF 1;
--> 1|a
