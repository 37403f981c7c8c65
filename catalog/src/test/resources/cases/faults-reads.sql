-- Booleans in an Arrow array that starts at an offset.

-- case: booleans_survive_a_large_distinct
CREATE TABLE ${t} USING ${format} AS SELECT id, hash(id) > 0 AS b FROM range(0, 300000, 1, 2);
SELECT count_if(b <> (hash(id) > 0)) FROM (SELECT DISTINCT id, b FROM ${t});
--> 0

-- case: booleans_survive_a_long_top_n
CREATE TABLE ${t} USING ${format} AS SELECT id, hash(id) > 0 AS b FROM range(0, 300000, 1, 2);
SELECT count_if(b <> (hash(id) > 0)) FROM (SELECT * FROM ${t} ORDER BY id LIMIT 40000);
--> 0

-- case: a_merge_by_a_boolean_deletes_the_right_rows
CREATE TABLE ${t} USING ${format} TBLPROPERTIES (enable_stable_row_ids = true) AS
  SELECT id, hash(id) > 0 AS b FROM range(0, 300002, 1, 1);
MERGE INTO ${t} t USING (SELECT id FROM range(300002)) s ON t.id = s.id WHEN MATCHED AND t.b THEN DELETE;
SELECT count_if(hash(id) > 0) FROM ${t};
--> 0

-- Metadata columns in a change of rows.

-- case: row_level_statements_take_metadata_columns
CREATE TABLE ${t} USING ${format} AS SELECT id, 0 AS n FROM range(0, 100, 1, 1);
UPDATE ${t} SET n = 1 WHERE _fragid = 0;
SELECT sum(n) FROM ${t};
--> 100

-- case: deletes_and_merges_take_metadata_columns
CREATE TABLE ${t} USING ${format} AS SELECT id, -1L AS n FROM range(0, 9, 1, 1);
INSERT INTO ${t} SELECT id, -1 FROM range(9, 12, 1, 1);
DELETE FROM ${t} WHERE _fragid = 0 AND _rowid > 1;
UPDATE ${t} SET n = _fragid + 10 WHERE EXISTS (SELECT 1 FROM range(1) r WHERE r.id = _fragid) AND id = 0;
MERGE INTO ${t} t USING (SELECT id FROM range(1, 11, 3)) s ON t.id = s.id AND t._fragid < 2
  WHEN MATCHED AND t._fragid = 1 THEN UPDATE SET n = t._fragid
  WHEN NOT MATCHED AND s.id = 4 THEN INSERT (id, n) VALUES (s.id, 4)
  WHEN NOT MATCHED BY SOURCE AND t._fragid = 1 THEN DELETE;
SELECT * FROM ${t} ORDER BY id;
--> 0|10
--> 1|-1
--> 4|4
--> 10|1

-- case: a_change_of_rows_takes_the_size_of_a_blob
CREATE TABLE ${t} (id INT, n BIGINT, b BINARY) USING ${format} TBLPROPERTIES ('b.lance.type' = 'blob');
INSERT INTO ${t} VALUES (1, 0, X'01'), (2, 0, X'0102'), (3, 0, X'010203');
DELETE FROM ${t} WHERE b__blob_size = 1;
UPDATE ${t} SET n = b__blob_size WHERE _rowaddr > id * -1.5;
SELECT id, n FROM ${t} ORDER BY id;
--> 2|2
--> 3|3

-- Structs that a selective scan would read in two halves.

-- case: a_filter_keeps_lists_of_structs_beside_a_column_that_lance_cannot_name
CREATE TABLE ${t} USING ${format} AS
  SELECT id, id AS `😀`, array(named_struct('k', int(id), 'w', string(id))) AS items FROM range(0, 50000, 1, 1);
SELECT count(*), sum(`😀`), sum(items[0].k + int(items[0].w)), count(string(items)) FROM ${t} WHERE id >= 40000;
--> 10000|449995000|899990000|10000

-- case: runs_of_null_structs_survive_a_filter_and_a_sort
CREATE TABLE ${t} USING ${format} AS SELECT id,
    IF(id < 70000, NULL, named_struct('m', map(1, id), 'n', id)) AS with_map,
    IF(id < 70000, NULL, named_struct('b', id % 2 = 0, 'n', id)) AS with_flag,
    IF(id < 70000, NULL, named_struct('s', string(id), 'n', id)) AS with_text,
    IF(id < 70000, NULL, map(string(id), named_struct('s', string(id), 'n', id))) AS in_map
  FROM range(0, 100000, 1, 1);
SELECT count(string(with_map)) FROM ${t} WHERE id <> 5;
--> 30000
SELECT count(string(with_flag)) FROM ${t} WHERE id <> 5;
--> 30000
SELECT count(string(with_text)) FROM (SELECT * FROM ${t} ORDER BY id LIMIT 70010);
--> 10
SELECT count(string(in_map)), sum(in_map[string(id)].n - id) FROM ${t} WHERE id <> 5 AND in_map IS NOT NULL;
--> 30000|0
