"""The connector from a Spark Connect client."""

from pathlib import Path

import pandas as pd
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def rows(frame: DataFrame) -> list[tuple]:
    return sorted(tuple(row) for row in frame.collect())


def load(spark: SparkSession, path: str, **options: object) -> DataFrame:
    return spark.read.format("lance").options(**options).load(path)


def operations(spark: SparkSession, path: str) -> list[str]:
    history = load(spark, path, metadata_table="history").orderBy("version")
    return [row.operation for row in history.collect()]


def write_documents(spark: SparkSession, path: str) -> None:
    documents = spark.createDataFrame(
        [(1, "quick fox", [1.0, 0.0]), (2, "lazy dog", [0.0, 1.0])],
        "id INT, body STRING, v ARRAY<FLOAT>",
    )
    documents.write.format("lance").option("v.lance.type", "vector(2)").save(path)


def test_data_frames_take_every_save_mode(spark: SparkSession, path: str) -> None:
    spark.range(2).write.format("lance").save(path)
    with pytest.raises(PySparkException, match="already exists"):
        spark.range(5).write.format("lance").save(path)
    spark.range(5).write.format("lance").mode("ignore").save(path)
    spark.range(2, 3).write.format("lance").mode("append").save(path)
    assert rows(load(spark, path).where("id > 0")) == [(1,), (2,)]

    spark.range(7, 8).write.format("lance").mode("overwrite").save(path)
    assert load(spark, path).toPandas()["id"].tolist() == [7]
    assert rows(load(spark, path, version=1)) == [(0,), (1,)]
    assert operations(spark, path) == ["create", "append", "overwrite"]


def test_a_data_frame_sees_later_versions(spark: SparkSession, path: str) -> None:
    spark.range(1).write.format("lance").save(path)
    loaded, named = load(spark, path), spark.table(f"lance.`{path}`")
    assert rows(loaded) == rows(named) == [(0,)]

    spark.range(1, 2).write.format("lance").mode("append").save(path)
    assert rows(loaded) == rows(named) == [(0,), (1,)]


def test_a_new_read_sees_a_new_column(spark: SparkSession, path: str) -> None:
    spark.range(1).write.format("lance").save(path)
    assert rows(load(spark, path)) == [(0,)]

    spark.sql(f"ALTER TABLE lance.`{path}` ADD COLUMN n INT DEFAULT 5")
    assert rows(load(spark, path)) == [(0, 5)]


def test_rows_change_by_path(spark: SparkSession, path: str) -> None:
    table = f"lance.`{path}`"
    spark.sql(f"CREATE TABLE {table} AS SELECT id, 'old' s FROM range(3)")
    spark.sql(f"UPDATE {table} SET s = 'updated' WHERE id = 0")
    spark.sql(f"DELETE FROM {table} WHERE id = :id", {"id": 1})
    source = spark.range(2, 4).withColumn("s", F.lit("merged")).alias("source")
    merge = source.mergeInto(table, F.expr(f"source.id = `{path}`.id"))
    merge.whenMatched().updateAll().whenNotMatched().insertAll().merge()
    with pytest.raises(PySparkException, match="missing column 's'"):
        spark.range(1).writeTo(table).append()

    assert rows(spark.table(table)) == [(0, "updated"), (2, "merged"), (3, "merged")]
    assert operations(spark, path) == ["create", "update", "delete", "merge"]


def test_a_procedure_runs_once_however_its_result_is_used(
    spark: SparkSession, path: str
) -> None:
    write_documents(spark, path)
    spark.sql(f"DELETE FROM lance.`{path}`")

    result = spark.sql("CALL lance.system.restore(:path, '1')", {"path": path})
    assert operations(spark, path)[2:] == ["restore"]
    assert result.columns and result.count() == 1
    assert rows(result) == rows(result)

    assert operations(spark, path)[2:] == ["restore"]
    assert load(spark, path).count() == 2


def test_table_functions(spark: SparkSession, path: str) -> None:
    write_documents(spark, path)
    spark.sql(f"CREATE INDEX near ON lance.`{path}` USING ivf_flat (v)")
    spark.sql(f"CREATE INDEX words ON lance.`{path}` USING fts (body)")

    def query(text: str) -> list[tuple]:
        return rows(spark.sql(text, {"t": path}))

    assert query("SELECT id, _distance FROM vector_search(:t, array(0, 3), 1)") == [
        (2, 4.0)
    ]
    assert query("SELECT id FROM text_search(:t, 'fox')") == [(1,)]
    assert query("SELECT id FROM hybrid_search(:t, array(0, 1), 'dog', 1)") == [(2,)]
    assert query("SELECT _query.id, id FROM knn_join(:t, :t, 'v', 1)") == [
        (1, 1),
        (2, 2),
    ]
    assert query("SELECT id FROM lance_changes(:t, 1)") == [(1,), (2,)]
    assert rows(load(spark, path, query_vector="[1, 0]", k=1).select("id")) == [(1,)]


def test_python_and_pandas_udfs_backfill(spark: SparkSession, path: str) -> None:
    write_documents(spark, path)

    @F.udf("string", useArrow=False)
    def shout(text: str) -> str:
        return text.upper()

    @F.pandas_udf("array<float>")
    def embed(texts: pd.Series) -> pd.Series:
        return texts.map(lambda text: [float(len(text)), 0.0])

    spark.udf.register("shout", shout)
    spark.udf.register("embed", embed)
    with pytest.raises(PySparkException, match="exactly 3 values"):
        spark.sql(
            "CALL lance.system.add_columns(:t, map('e', 'embed(body)'), map('e', 'vector(3)'))",
            {"t": path},
        )
    spark.sql(
        """CALL lance.system.add_columns(:t,
           map('loud', 'shout(body)', 'e', 'embed(body)'), map('e', 'vector(2)'))""",
        {"t": path},
    )

    assert rows(load(spark, path).select("loud", "e")) == [
        ("LAZY DOG", [8.0, 0.0]),
        ("QUICK FOX", [9.0, 0.0]),
    ]
    assert operations(spark, path) == ["create", "add_columns"]
    search = "SELECT id FROM vector_search(:t, embed('8 digits'), 1, column => 'e')"
    assert rows(spark.sql(search, {"t": path})) == [(2,)]


def test_a_stream_copies_a_table(spark: SparkSession, path: str) -> None:
    write_documents(spark, path)
    stream = spark.readStream.format("lance").load(path).writeStream.format("lance")
    stream = stream.option("checkpointLocation", f"{path}-checkpoint")
    stream.trigger(availableNow=True).start(f"{path}-copy").awaitTermination()

    assert rows(load(spark, f"{path}-copy").select("id")) == [(1,), (2,)]


def test_sessions_share_tables_but_not_catalogs_or_settings(
    spark: SparkSession, other: SparkSession, tmp_path: Path
) -> None:
    for name, each in {"mine": spark, "theirs": other}.items():
        each.conf.set("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog")
        each.conf.set("spark.sql.catalog.cat.root", str(tmp_path / name))
        each.sql(f"CREATE TABLE cat.t AS SELECT '{name}' owner")
    spark.conf.set("spark.lance.commit_label", "only mine")
    spark.sql("INSERT INTO cat.t VALUES ('again')")
    other.sql(f"INSERT INTO lance.`{tmp_path}/mine/t.lance` VALUES ('guest')")

    assert rows(spark.table("cat.t")) == [("again",), ("guest",), ("mine",)]
    assert rows(other.table("cat.t")) == [("theirs",)]
    assert rows(spark.sql("SELECT version, commit_label FROM cat.t.history")) == [
        (1, None),
        (2, "only mine"),
        (3, None),
    ]


def test_a_missing_table_is_explained(spark: SparkSession, path: str) -> None:
    for missing in (load(spark, path), spark.table(f"lance.`{path}`")):
        with pytest.raises(PySparkException, match="no table was found"):
            missing.collect()
