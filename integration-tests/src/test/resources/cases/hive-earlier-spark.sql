-- The tables that HiveIT looks for once this Spark has ended.

-- case: with_sparks_catalog
CREATE DATABASE kept;
CREATE TABLE kept.plain (id INT, v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)');
INSERT INTO kept.plain VALUES (1, array(1, 0)), (2, array(0, 2)), (3, array(0, 1));
DELETE FROM kept.plain WHERE id = 3;
SELECT count(*) FROM kept.plain;
--> 2
CREATE TABLE kept.unused (id INT) USING lance;
CREATE TABLE kept.misnamed USING lance AS SELECT 7 id;
ALTER TABLE kept.misnamed RENAME TO kept.renamed;

-- case: with_our_catalog
SET spark.sql.catalog.spark_catalog=dev.sparklance.catalog.LanceSessionCatalog;
CREATE TABLE kept.extended USING lance AS SELECT 1 id, 'a' s;
ALTER TABLE kept.extended RENAME COLUMN s TO body;
CALL lance.system.add_columns('kept.extended', map('n', 'id + 1'));
ALTER TABLE kept.extended DROP COLUMN id;
SELECT * FROM kept.extended;
--> a|2
