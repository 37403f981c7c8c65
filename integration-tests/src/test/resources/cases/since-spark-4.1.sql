-- case: schema_evolution_adds_the_new_column
CREATE TABLE ${t} USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 2 id, 'b' s) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} ORDER BY id;
--> 1|NULL
--> 2|b

-- case: schema_evolution_is_refused_in_sparks_catalog
CREATE TABLE evolving USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO evolving t USING (SELECT 2 id, 'b' s) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
--> error: LanceSessionCatalog
SELECT * FROM evolving;
--> 1
