-- Bulk search, and the conditions on arrays and JSON, whose plans differ between Sparks.

-- case: a_join_takes_a_subquery_a_key_and_a_distance
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('v.lance.type' = 'vector(2)') AS
  SELECT id, id % 2 AS tenant, array(float(id), 0F) AS v FROM range(0, 1000, 1, 2);
CREATE INDEX near ON ${t} USING ivf_flat (v) OPTIONS (num_partitions = 10);
SELECT _query.id, id, _distance
FROM knn_join('${t}', TABLE(SELECT * FROM ${t} WHERE id IN (0, 501)), 'v', on => 'tenant', max_distance => 4)
WHERE id <> _query.id ORDER BY id;
--> 0|2|4.0
--> 501|499|4.0
--> 501|503|4.0
SELECT count(*), count_if(id = _query.id) FROM knn_join('${t}', '${t}', 'v', 3);
--> 3000|1000

-- case: conditions_on_arrays_and_json_keep_their_rows
CREATE TABLE ${t} USING ${format} TBLPROPERTIES ('j.lance.type' = 'json') AS
  SELECT * FROM VALUES (1, array('a', NULL), '{"n": 5}'), (2, array('b'), '{"n": "6"}'), (3, NULL, NULL) AS x(id, tags, j);
CREATE INDEX by_n ON ${t} (j) OPTIONS (path = '$.n');
SELECT id FROM ${t} WHERE NOT array_contains(tags, 'c');
--> 2
SELECT id FROM ${t} WHERE get_json_object(j, '$.n') = '5' AND arrays_overlap(tags, array('a', 'z'));
--> 1
SELECT id FROM ${t} WHERE get_json_object(j, '$.n') > 5;
--> 2
