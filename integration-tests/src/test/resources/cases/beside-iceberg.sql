-- With Iceberg's extensions, and its catalog `ice`.

-- case: rows_go_to_iceberg_and_back
CREATE TABLE ${t} (id INT, s STRING, v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)');
INSERT INTO ${t} VALUES (1, 'a', array(1, 0)), (2, 'b', array(0, 1));
CREATE TABLE ice.db.copy USING iceberg PARTITIONED BY (s) AS SELECT * FROM ${t};
UPDATE ice.db.copy SET id = id + 1;
MERGE INTO ${t} t USING ice.db.copy s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET s = s.s WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} ORDER BY id;
--> 1|a|[1.0,0.0]
--> 2|a|[0.0,1.0]
--> 3|b|[0.0,1.0]
SELECT version, rows_inserted, rows_updated FROM ${t}.history WHERE operation = 'merge';
--> 3|1|1
MERGE INTO ice.db.copy t USING ${t} s ON t.id = s.id
  WHEN MATCHED AND s.s = 'b' THEN DELETE WHEN NOT MATCHED THEN INSERT *;
SELECT c.id, n._distance FROM vector_search('${t}', array(1, 0), 3) n JOIN ice.db.copy c USING (id) ORDER BY id;
--> 1|0.0
--> 2|2.0

-- case: each_keeps_its_procedures_tags_and_indexes
CREATE TABLE ${t} USING lance AS SELECT 1 id;
CREATE TABLE ice.db.tagged USING iceberg AS SELECT 2 id;
CALL cat.system.create_tag('${t}', 'first');
ALTER TABLE ice.db.tagged CREATE TAG first;
INSERT INTO ${t} SELECT * FROM ice.db.tagged;
INSERT INTO ice.db.tagged SELECT * FROM ${t};
CREATE INDEX by_id ON ${t} USING btree (id);
CALL cat.system.compact('${t}');
CALL ice.system.rewrite_manifests('db.tagged');
SELECT * FROM ${t} VERSION AS OF 'first', ice.db.tagged VERSION AS OF 'first';
--> 1|2
CALL cat.system.compact('ice.db.tagged');
--> error: is not a Lance table

-- case: our_rules_leave_icebergs_writes_alone
CREATE TABLE ice.db.loose (id INT NOT NULL, s STRING) USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read');
INSERT INTO ice.db.loose (id) VALUES (1), (2);
MERGE INTO ice.db.loose t USING (SELECT 2 id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET s = 'b';
SELECT * FROM ice.db.loose ORDER BY id;
--> 1|NULL
--> 2|b
ALTER TABLE ice.db.loose ALTER COLUMN s SET NOT NULL;
--> error: nullable
