-- Lists that lance-core writes and cannot read, or will not write.

-- case: a_list_with_a_long_run_of_nulls_reads_back
CREATE TABLE ${t} USING ${format} AS
  SELECT id, IF(id < 20000, array(id, id + 1, id + 2), NULL) AS x FROM range(0, 90000, 1, 1);
SELECT count(*), count(x), sum(x[2]) FROM ${t};
--> 90000|20000|200030000

-- case: compaction_keeps_a_list_readable
CREATE TABLE ${t} USING ${format} AS SELECT id, array(id, id + 1, id + 2) AS x FROM range(0, 20000, 1, 1);
INSERT INTO ${t} SELECT id, NULL FROM range(20000, 90000, 1, 1);
CALL cat.system.compact('${t}');
SELECT count(*), count(x), sum(x[2]) FROM ${t};
--> 90000|20000|200030000

-- case: full_lists_and_then_null_or_empty_ones_are_written
CREATE TABLE ${t} USING ${format} AS
  SELECT id, CASE WHEN id < 20000 THEN array(id, hash(id), id) WHEN hash(id) % 2 = 0 THEN array() END AS x
  FROM range(0, 80000, 1, 1);
SELECT count(*), count_if(size(x) = 3) FROM ${t};
--> 80000|20000

-- case: an_optional_struct_with_a_sparse_list_is_written
CREATE TABLE ${t} USING ${format} AS
  SELECT id, IF(id % 3 = 0, NULL, named_struct('boxes', IF(id % 1000 = 1, array(id), NULL))) AS s
  FROM range(0, 50000, 1, 1);
SELECT count(s), count(s.boxes), sum(s.boxes[0]) FROM ${t};
--> 33333|34|833034

-- case: booleans_that_are_null_by_turns_for_a_while_keep_their_nulls
CREATE TABLE ${t} USING ${format} AS
  SELECT id, IF(id < 20000 AND id % 3 = 0, NULL, hash(id) > 0) AS b FROM range(0, 100000, 1, 1);
SELECT count_if(NOT b <=> IF(id < 20000 AND id % 3 = 0, NULL, hash(id) > 0)) FROM ${t};
--> 0

-- case: a_struct_holds_a_long_vector_beside_a_list
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('s.v.lance.type' = 'vector(1536)') AS
  SELECT id, named_struct('tags', array('a', string(id)), 'v', array_repeat(float(id), 1536)) AS s FROM range(0, 10, 1, 1);
SELECT sum(s.v[7]), max(s.tags[1]) FROM ${t};
--> 45.0|9

-- case: a_row_with_70000_empty_lists_is_written_and_backfilled
CREATE TABLE ${t} USING ${format} AS SELECT id, IF(id = 5, concat(array(sequence(1, 50000)), array_repeat(array(), 70000), array(array(7))), array(array(int(id)))) AS x FROM range(0, 10, 1, 1);
CALL cat.system.add_columns('${t}', map('y', 'x'));
SELECT sum(size(x)), sum(size(flatten(y))) FROM ${t};
--> 70011|50010

-- case: structs_of_lists_turn_null_after_a_full_page
CREATE TABLE ${t} USING ${format} AS SELECT id, IF(id > 150000 AND id % 7 = 0, NULL, named_struct('l', sequence(id, id + 9))) AS s FROM range(0, 200000, 1, 1);
SELECT count(s), sum(s.l[9] - id) FROM ${t};
--> 192857|1735713

-- case: empty_lists_stand_beside_null_structs_of_nested_lists
CREATE TABLE ${t} USING ${format} AS SELECT id, CASE id % 3 WHEN 0 THEN array() WHEN 1 THEN array(NULL) ELSE array(named_struct('l', array(array(id)))) END AS x FROM range(0, 30, 1, 1);
SELECT sum(size(x)), sum(get(x, 0).l[0][0]) FROM ${t};
--> 20|155

-- case: sparse_lists_hold_dictionary_values
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('x.element.lance.type' = 'dictionary') AS SELECT id, IF(id % 100 = 0, array(string(id), 'a'), NULL) x FROM range(0, 3000, 1, 1);
SELECT count(x), sum(int(x[0])) FROM ${t};
--> 30|43500

-- case: a_filter_keeps_null_structs_and_lists_of_structs
CREATE TABLE ${t} USING ${format} AS
  SELECT id, IF(id < 30000, NULL, named_struct('n', id, 's', string(id))) AS s,
    array(array(named_struct('n', id, 's', string(id))), array()) AS x FROM range(0, 60000, 1, 1);
SELECT count(s), sum(x[0][0].n - int(x[0][0].s)), count(DISTINCT x) FROM ${t} WHERE id BETWEEN 9000 AND 29000;
--> 0|0|20001

-- case: vectors_of_nulls_are_stored_after_others
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('v.lance.type' = 'vector(2)') AS
  SELECT id, array(IF(id < 10, float(id), NULL), NULL) AS v FROM range(0, 40000, 1, 1);
SELECT count(v), count(v[0]), count(v[1]) FROM ${t};
--> 40000|10|0

-- case: compaction_leaves_apart_what_one_file_cannot_hold
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('d.lance.type' = 'dictionary(string, int8)') AS
  SELECT id, string(id) AS d FROM range(0, 300, 1, 1);
CALL cat.system.compact('${t}');
CALL cat.system.add_columns('${t}', map('e', 'd'));
SELECT count_if(d = string(id) AND e = d) FROM ${t};
--> 300
SELECT count(*) FROM ${t}.history;
--> 2

-- case: format_2_0_refuses_a_null_struct
CREATE TABLE ${t} (s STRUCT<a: INT>) USING ${format} TBLPROPERTIES (data_storage_version = '2.0');
INSERT INTO ${t} VALUES (NULL);
--> error: format 2.0 would store a struct of NULLs

-- case: blobs_keep_their_bytes_when_a_column_beside_them_ends_the_file
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('b.lance.type' = 'blob', 'd.lance.type' = 'dictionary(string, int8)') AS
  SELECT IF(id % 5 = 0, NULL, binary(repeat(string(id), int(id % 3)))) AS b, id, string(id) AS d FROM range(0, 300, 1, 1);
DELETE FROM ${t} WHERE id % 2 = 1;
CALL cat.system.compact('${t}');
SELECT count(*), count_if(b <=> IF(id % 5 = 0, NULL, binary(repeat(d, int(id % 3))))) FROM ${t};
--> 150|150

-- case: a_map_of_dictionaries_needs_wide_keys
CREATE TABLE ${t} (m MAP<INT, STRING>) USING ${format} TBLPROPERTIES ('m.value.lance.type' = 'dictionary(string, int8)');
--> error: Declare int32 keys

-- case: narrow_dictionary_keys_work_in_structs_and_lists
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('s.f.lance.type' = 'dictionary(string, uint8)', 'a.element.lance.type' = 'dictionary(string, uint8)') AS
  SELECT id, named_struct('f', string(id), 'n', id) AS s, array(string(id)) AS a FROM range(0, 800, 1, 4);
UPDATE ${t} SET id = -id WHERE id IN (7, 207, 407);
SELECT id, s, a FROM ${t} WHERE id IN (-7, -407, 250, 799) ORDER BY id;
--> -407|{407,407}|[407]
--> -7|{7,7}|[7]
--> 250|{250,250}|[250]
--> 799|{799,799}|[799]
