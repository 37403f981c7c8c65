-- Spark 4.0 would run these MERGEs, and drop the new column without a word.

-- case: schema_evolution_is_refused_by_name
CREATE TABLE ${t} USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 2 id, 'b' s) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
--> error: Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION
SELECT version FROM ${t}.history;
--> 1
ALTER TABLE ${t} ADD COLUMN s STRING;
MERGE INTO ${t} t USING (SELECT 2 id, 'b' s) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} ORDER BY id;
--> 1|NULL
--> 2|b

-- case: schema_evolution_is_refused_through_identifier
CREATE TABLE ${t} USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO IDENTIFIER('${t}') t USING (SELECT 2 id, 'b' s) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
--> error: Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION

-- case: schema_evolution_is_refused_in_sparks_catalog
CREATE TABLE evolving USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO evolving t USING (SELECT 2 id, 'b' s) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
--> error: Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION
SELECT * FROM evolving;
--> 1
