-- Under another format's spark_catalog, Spark treats the metastore's other tables as plain files.

-- case: a_lance_table_is_not_created_there
CREATE TABLE refused (id INT) USING lance;
--> error: cannot hold Lance tables
CREATE TABLE refused USING lance LOCATION '${test.directory}/refused' AS SELECT 1 id;
--> error: cannot hold Lance tables
SHOW TABLES LIKE 'refused';
--> (no rows)
SELECT * FROM lance.`${test.directory}/refused`;
--> error: no table was found

-- case: another_session_creates_one
SET spark.sql.catalog.spark_catalog=builtin;
CREATE TABLE theirs USING lance LOCATION '${test.directory}/theirs' AS SELECT 1 id;

-- case: that_table_is_reached_by_its_path
SELECT * FROM theirs;
--> error: cannot hold Lance tables
INSERT INTO theirs VALUES (2);
--> error: cannot hold Lance tables
ALTER TABLE theirs ADD COLUMN s STRING;
--> error
SELECT * FROM lance.`${test.directory}/theirs`;
--> 1
DROP TABLE theirs;
