-- USING lance in Spark's own catalog, whose ways with other sources differ between releases.

-- case: replace_at_a_location_keeps_no_old_row
CREATE TABLE replaced USING lance LOCATION '${spark.sql.warehouse.dir}/elsewhere' AS SELECT 1 id;
CREATE OR REPLACE TABLE replaced USING lance LOCATION '${spark.sql.warehouse.dir}/elsewhere' AS SELECT 2 id;
SELECT * FROM replaced;
--> 2

-- case: a_failed_replace_keeps_the_table
CREATE TABLE kept USING lance AS SELECT 1 id;
REPLACE TABLE kept USING lance AS SELECT int(raise_error(string(id))) id FROM range(1);
--> error: USER_RAISED
SELECT * FROM kept;
--> 1

-- case: create_as_select_adds_no_rows_to_a_table_at_its_location
CREATE TABLE lance.`${spark.sql.warehouse.dir}/taken` AS SELECT 1 id;
CREATE TABLE intruder USING lance LOCATION '${spark.sql.warehouse.dir}/taken' AS SELECT 2 id;
--> error: already exists
SELECT * FROM lance.`${spark.sql.warehouse.dir}/taken`;
--> 1

-- case: a_parquet_table_is_replaced_by_a_lance_table
CREATE TABLE converted USING parquet AS SELECT 1 id;
CREATE OR REPLACE TABLE converted USING lance AS SELECT 2 id;
UPDATE converted SET id = 3;
SELECT * FROM converted;
--> 3

-- case: a_source_of_clones_is_neither_dropped_nor_renamed
CREATE TABLE cloned USING lance AS SELECT 1 id;
CALL lance.system.clone('cloned', target => '${spark.sql.warehouse.dir}/clone');
ALTER TABLE cloned RENAME TO moved;
--> error: while clones read its files
DROP TABLE cloned;
--> error: while clones read its files
SELECT * FROM lance.`${spark.sql.warehouse.dir}/clone`;
--> 1

-- case: a_partitioned_table
CREATE TABLE by_day USING lance PARTITIONED BY (days(ts), k) AS SELECT timestamp_seconds(id * 43200) ts, id % 2 k FROM range(4);
ALTER TABLE by_day DROP PARTITION (ts_day = '1970-01-01', k = 1);
ANALYZE TABLE by_day COMPUTE STATISTICS;
CREATE TABLE like_by_day LIKE by_day;
INSERT INTO like_by_day SELECT * FROM by_day;
SHOW PARTITIONS like_by_day PARTITION (k = 1);
--> ts_day=1970-01-02/k=1
SELECT count(*), sum(n) FROM (SELECT ts, sum(k + 1) n FROM by_day GROUP BY ts);
--> 3|4

-- case: a_constraint_holds_in_sparks_catalog
CREATE TABLE constrained (id INT) USING lance TBLPROPERTIES ('spark.constraint.positive' = 'id > 0');
INSERT INTO constrained VALUES (0);
--> error: breaks the constraint positive
