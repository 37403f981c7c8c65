-- case: row_level_statements_take_options
CREATE TABLE ${t} USING lance AS SELECT 0 id;
CALL cat.system.create_branch('${t}', 'audit');
UPDATE ${t} WITH (branch = 'audit') SET id = 9 WHERE id IN (SELECT id FROM ${t});
MERGE INTO ${t} t WITH (branch = 'audit', commit_label = 'mine') USING ${t} s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM ${t}.branch_audit ORDER BY id;
--> 0
--> 9
DELETE FROM ${t} WITH (branch = 'audit', commit_label = 'mine');
SELECT count(*) FROM ${t}.branch_audit.history WHERE commit_label = 'mine';
--> 2
UPDATE ${t} WITH (replaceWhere = 'id = 1') SET id = 2;
--> error: means nothing to an UPDATE
SELECT * FROM ${t};
--> 0
