-- Text scores, and scalar indexes.

-- case: the_best_text_match_does_not_depend_on_k
CREATE TABLE ${t} USING ${format} AS
  SELECT id, CASE id WHEN 0 THEN 'apple apple' WHEN 1 THEN 'pear fig' ELSE 'apple fig' END AS s FROM range(0, 10, 1, 1);
INSERT INTO ${t} SELECT id, 'pear fig' FROM range(10, 100, 1, 1);
CREATE INDEX words ON ${t} USING fts (s);
SELECT id FROM text_search('${t}', 'apple pear', 1);
--> 0

-- case: rows_that_the_text_index_lacks_rank_like_the_others
CREATE TABLE ${t} USING ${format} AS
  SELECT id, IF(id < 20, 'zebra zebra grass', 'cat sat on mat') AS s FROM range(0, 10000, 1, 1);
CREATE INDEX words ON ${t} USING fts (s);
INSERT INTO ${t} SELECT id, IF(id < 10003, 'zebra zebra zebra', 'zebra x y z u') FROM range(10000, 10100, 1, 1);
SELECT min(id), max(id) FROM text_search('${t}', 'zebra', 3);
--> 10000|10002

-- case: a_btree_takes_long_keys
CREATE TABLE ${t} USING ${format} AS SELECT id, repeat(md5(string(id)), 32) AS u FROM range(0, 200000, 1, 2);
CREATE INDEX by_u ON ${t} USING btree (u);
SELECT id FROM ${t} WHERE u = repeat(md5('7'), 32);
--> 7
