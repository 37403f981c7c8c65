-- case: merge_in_both_directions
CREATE TABLE i USING iceberg AS SELECT * FROM VALUES (1, 'iceberg'), (2, 'iceberg') AS (id, s);
CREATE TABLE ${t} USING lance AS SELECT * FROM VALUES (2, 'lance'), (3, 'lance') AS (id, s);
MERGE INTO ${t} t USING i ON t.id = i.id WHEN NOT MATCHED THEN INSERT *;
MERGE INTO i USING ${t} s ON i.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT id, i.s, t.s FROM i FULL JOIN ${t} t USING (id) ORDER BY id;
--> 1|iceberg|iceberg
--> 2|lance|lance
--> 3|lance|lance
SELECT max(version) FROM ${t}.history;
--> 2
