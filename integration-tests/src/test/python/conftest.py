"""A Spark Connect server that has the bundle through --jars, and no setting for it."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[4]
LOOPBACK = "127.0.0.1"
START_LIMIT_SECONDS = 300


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """The server's address. Its executor is a JVM of its own."""
    directory = tmp_path_factory.mktemp("server")
    port = free_port()
    home = Path(pyspark.__file__).parent
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
    }
    command = [
        home / "bin/spark-submit",
        "--master=local-cluster[1,2,1024]",
        f"--jars={ROOT / 'bundle/target/spark-lance-bundle.jar'}",
        *(f"--conf={key}={value}" for key, value in settings.items()),
        "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
        "spark-internal",
    ]
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": LOOPBACK,
    }
    log = directory / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=directory,
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        await_listening(process, port, log)
        yield f"sc://{LOOPBACK}:{port}"
    finally:
        if process.poll() is None:
            # The group holds the executor too.
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()


@pytest.fixture
def spark(server: str) -> Iterator[SparkSession]:
    yield from session(server)


@pytest.fixture
def other(server: str) -> Iterator[SparkSession]:
    """Another user's session."""
    yield from session(server)


@pytest.fixture
def path(tmp_path: Path) -> str:
    return str(tmp_path / "t.lance")


def session(server: str) -> Iterator[SparkSession]:
    spark = SparkSession.builder.remote(server).create()
    yield spark
    spark.stop()


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def await_listening(process: subprocess.Popen, port: int, log: Path) -> None:
    deadline = time.monotonic() + START_LIMIT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail(f"The server did not start:\n{log.read_text()[-6000:]}")
