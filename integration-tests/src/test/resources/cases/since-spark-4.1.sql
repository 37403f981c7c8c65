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

-- Schema evolution may widen a column, and never changes what is stored.

-- case: a_float_source_leaves_stored_doubles_alone
CREATE TABLE ${t} USING ${format} AS SELECT 1 AS id, 1.123456789012D AS c;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 2 AS id, 2F AS c) s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT typeof(c), c FROM ${t} WHERE id = 1;
--> double|1.123456789012

-- case: an_int_source_leaves_stored_strings_alone
CREATE TABLE ${t} USING ${format} AS SELECT 1 AS id, '007' AS c;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 2 AS id, 2 AS c) s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT typeof(c), c FROM ${t} WHERE id = 1;
--> string|007

-- case: evolution_widens_and_adds_nested_fields_in_one_version
CREATE TABLE ${t} USING lance AS
  SELECT 1 id, 1.25 d, named_struct('x', 1.123456789012D, 'n', 1) c, array(map('k', '007')) m;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t
  USING (SELECT 2 id, 0.0049 d, named_struct('x', 2F, 'n', 5000000000, 'z', 'new') c, array(map('k', 2)) m, true b) s
  ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} ORDER BY id;
--> 1|1.2500|{1.123456789012,1,NULL}|[{k:007}]|NULL
--> 2|0.0049|{2.0,5000000000,new}|[{k:2}]|true
SELECT operation FROM ${t}.history ORDER BY version;
--> create
--> alter
--> merge

-- case: evolution_follows_named_assignments
CREATE TABLE ${t} USING lance AS SELECT 1 id, '007' c, named_struct('x', '007', 'n', 1) f, 1 unused;
WITH changes AS (SELECT int(id) id, 10 c, named_struct('x', 3, 'n', 2.5D) f, 2.5D unused, 'e' extra FROM range(1, 3))
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING changes s ON t.id = s.id
  WHEN MATCHED AND s.c > t.c THEN UPDATE SET t.f.n = s.f.n, extra = s.extra
  WHEN NOT MATCHED THEN INSERT (id, c) VALUES (id, c);
SELECT *, typeof(unused) FROM ${t} ORDER BY id;
--> 1|007|{007,2.5}|1|e|int
--> 2|10|NULL|NULL|NULL|int

-- case: evolution_adds_the_named_fields_of_a_new_struct
CREATE TABLE ${t} USING lance AS SELECT 1 id;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 1 id, named_struct('a', 1, 'b', 2, 'c', 3) f) s
  ON t.id = s.id WHEN MATCHED THEN UPDATE SET f.a = s.f.a, f.c = s.f.c;
SELECT * FROM ${t};
--> 1|{1,3}

-- case: evolution_cuts_no_incoming_value
CREATE TABLE ${t} USING lance AS SELECT 1 id, 1L c;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 1 id, 2.7D c) s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET *;
--> error: column 'c' is BIGINT, which cannot hold 2.7 exactly
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 1 id, 'x' c, 1 extra) s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET *;
--> error: cannot take the source's STRING
SELECT version FROM ${t}.history;
--> 1

-- case: evolution_keeps_lengths_collations_and_defaults
CREATE TABLE ${t} (id BIGINT, v VARCHAR(3), c STRING COLLATE UTF8_LCASE, lang STRING DEFAULT 'en') USING lance;
MERGE WITH SCHEMA EVOLUTION INTO ${t} t USING (SELECT 1 id, 'abc' v, 'X' c, 1 extra) s ON t.id = s.id
  WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t} WHERE c = 'x';
--> 1|abc|X|en|1
INSERT INTO ${t} (v) VALUES ('long');
--> error: EXCEED_LIMIT_LENGTH

-- case: deltas_auto_merge_is_refused_where_it_would_add_a_column
CREATE TABLE ${t} USING lance AS SELECT 1 id;
SET spark.databricks.delta.schema.autoMerge.enabled=true;
MERGE INTO ${t} t USING (SELECT 2 id, 'b' s) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *;
--> error: Write MERGE WITH SCHEMA EVOLUTION
MERGE INTO ${t} t USING (SELECT 2 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *;
SELECT count(*) FROM ${t};
--> 2

-- case: check_constraints_in_sparks_syntax
CREATE TABLE ${t} (id INT, s STRING, CONSTRAINT positive CHECK (id > 0)) USING lance;
INSERT INTO ${t} VALUES (1, 'it''s'), (5, NULL);
INSERT INTO ${t} VALUES (0, 'zero');
--> error: breaks the constraint positive
ALTER TABLE ${t} ADD CONSTRAINT small CHECK (id < 5);
--> error: id < 5
ALTER TABLE ${t} ADD CONSTRAINT small CHECK (id < 6 AND s <> 'no');
UPDATE ${t} SET s = 'no';
--> error: breaks the constraint small
ALTER TABLE ${t} ADD CONSTRAINT pk PRIMARY KEY (id);
--> error: enforces only CHECK and NOT NULL
ALTER TABLE ${t} DROP CONSTRAINT Positive;
ALTER TABLE ${t} DROP CONSTRAINT IF EXISTS positive;
INSERT INTO ${t} VALUES (0, 'zero');
SELECT id FROM ${t} ORDER BY id;
--> 0
--> 1
--> 5

-- case: check_constraints_at_a_path
CREATE TABLE lance.`${spark.sql.warehouse.dir}/checked` (id INT CHECK (id > 0)) USING lance;
INSERT INTO lance.`${spark.sql.warehouse.dir}/checked` VALUES (0);
--> error: CHECK (id > 0)
