-- Recursive queries, which Spark 4.0 lacks.

-- case: a_recursive_query_joins_the_table_in_every_step
CREATE TABLE ${t} USING ${format} AS SELECT id, (id - 1) div 10 AS boss FROM range(1, 200000, 1, 2);
WITH RECURSIVE r(id, d) AS (SELECT 1L, 0 UNION ALL SELECT e.id, r.d + 1 FROM r JOIN ${t} e ON e.boss = r.id WHERE r.d < 4)
  SELECT count(*) FROM r;
--> 11111

-- case: a_recursive_query_joins_a_selective_subquery_in_every_step
CREATE TABLE ${t} USING ${format} AS SELECT id, (id - 1) div 10 AS boss FROM range(1, 2000, 1, 2);
WITH RECURSIVE r(id, d) AS (SELECT 1L, 0 UNION ALL SELECT e.id, r.d + 1 FROM r JOIN ${t} e ON e.boss = r.id
    WHERE r.d < 2 AND e.id <= (SELECT max(a.id) FROM ${t} a JOIN ${t} b ON a.boss = b.id WHERE b.id = 14))
  SELECT count(*) FROM r;
--> 51
