-- case: an_insert_with_schema_evolution_only_widens
CREATE TABLE ${t} USING lance AS SELECT '007' s, 1.123456789012D d, 1 n;
INSERT WITH SCHEMA EVOLUTION INTO ${t} SELECT 2, 2F, 2.5D, true extra;
INSERT WITH SCHEMA EVOLUTION INTO ${t} BY NAME SELECT 3 n, 3 s;
INSERT WITH SCHEMA EVOLUTION INTO ${t} (d, s) VALUES (4, 4);
SELECT * FROM ${t} ORDER BY s;
--> 007|1.123456789012|1.0|NULL
--> 2|2.0|2.5|true
--> 3|NULL|3.0|NULL
--> 4|4.0|NULL|NULL

-- case: an_insert_evolves_a_branch_by_its_name_only
CREATE TABLE ${t} USING lance AS SELECT 1 id;
CALL cat.system.create_branch('${t}', 'audit');
INSERT WITH SCHEMA EVOLUTION INTO ${t} WITH (branch = 'audit') SELECT 2 id, 'b' s;
--> error: Name the branch
INSERT WITH SCHEMA EVOLUTION INTO ${t}.branch_audit SELECT 2 id, 'b' s;
INSERT INTO ${t} WITH (branch = 'audit') VALUES (3, 'c');
SELECT count(s) FROM ${t}.branch_audit;
--> 2
SELECT * FROM ${t};
--> 1
