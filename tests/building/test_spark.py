"""Against a real standalone master with two workers."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import urlopen

import pyarrow
import pyarrow.parquet
import pytest

import kgrag
from kgrag.demo.inventory import synthetic_listings
from tests.helpers import quads_of, write_lines

pytestmark = pytest.mark.heavy


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    """Runs spark-submit."""
    programs, port, page = (
        Path(pytest.importorskip("pyspark").__file__).with_name("bin"),
        free_port(),
        free_port(),
    )
    master = f"spark://127.0.0.1:{port}"
    environment = os.environ | {
        "SPARK_HOME": str(programs.parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }

    def state():
        with suppress(OSError), urlopen(f"http://127.0.0.1:{page}/json/") as response:
            return json.load(response)
        return {"aliveworkers": 0}

    def submit(*arguments):
        command = [
            programs / "spark-submit",
            "--master",
            master,
            "--conf",
            "spark.ui.enabled=false",
            *arguments,
        ]
        return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=tmp_path)

    with ExitStack() as running:
        roles = [["master.Master", "--port", port, "--webui-port", page]]
        roles += [
            ["worker.Worker", master, "-c", 1, "-m", "1g", "-d", tmp_path / name, "--webui-port", 0]
            for name in "ab"
        ]
        for role, *options in roles:
            command = [
                programs / "spark-class",
                f"org.apache.spark.deploy.{role}",
                "--host",
                "127.0.0.1",
                *map(str, options),
            ]
            process = running.enter_context(
                subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            )
            running.callback(process.terminate)
        deadline = time.monotonic() + 120
        while state()["aliveworkers"] < 2:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        yield submit


def test_a_cluster_builds_the_same_graph_from_partitions(cluster, tmp_path):
    rows = list(synthetic_listings(80))
    flat = [{**row, "aspects": list(row["aspects"].items())} for row in rows[:160]]
    kind = pyarrow.map_(pyarrow.string(), pyarrow.list_(pyarrow.string()))
    schema = pyarrow.schema(dict.fromkeys(["id", "category", "title"], pyarrow.string()) | {"aspects": kind})
    pyarrow.parquet.write_to_dataset(
        pyarrow.Table.from_pylist(flat, schema), tmp_path / "parts", ["category"]
    )
    write_lines(tmp_path / "parts/rest.jsonl", [*rows[160:], {"aspects": {}}])
    (tmp_path / "parts/_SUCCESS").write_text("done")

    main = Path(kgrag.__file__).with_name("__main__.py")
    result = cluster(main, "build", "parts", "-o", "spark.kg", "--engine", "spark")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "rest.jsonl:81: has no title" in result.stdout + result.stderr
    assert all(list((tmp_path / name).glob("app-*/*/stderr")) for name in "ab")

    spark, local = kgrag.open(tmp_path / "spark.kg"), kgrag.build(rows, tmp_path / "local.kg")
    assert quads_of(spark) == quads_of(local)
    assert spark.extract("Apple A17 Pro").aspects == local.extract("Apple A17 Pro").aspects
