"""Both back ends, with a real small model."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

import kgrag
from kgrag.errors import InputError, ModelError
from kgrag.evaluation.metrics import scored_pairs
from tests.helpers import SMALL_MODEL

pytestmark = pytest.mark.heavy
TITLES = ["Apple 6.1 inch A17 pro", "Rolex Submariner 124060", "Nike Dunk Low Green Size 9"]


@pytest.fixture(autouse=True)
def _needs_torch():
    pytest.importorskip("torch")


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    program = shutil.which(
        "transformers", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    )
    if not program:
        pytest.skip("needs `transformers serve`")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [
        program,
        "serve",
        SMALL_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 600
            while not _is_up(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_up(port):
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False


def test_the_local_model_follows_the_schema_and_the_context(shop):
    graph = kgrag.open(shop.path, SMALL_MODEL)
    said = graph.extract(TITLES, raw=True)
    pairs = zip(said, shop.extract(TITLES), strict=True)
    assert sum(len(scored_pairs(raw.aspects) & scored_pairs(own.aspects)) for raw, own in pairs) >= 4
    assert "124300" in graph.title("124300", raw=True).title
    assert any("sneakers" in query for query in graph.rewrite("Nike sneakers", raw=True).rewrites)
    for grounded, alone in zip(graph.extract(TITLES), shop.extract(TITLES), strict=True):
        assert grounded.aspects.items() >= alone.aspects.items()


def test_a_model_that_does_not_exist_is_one_error(shop, tmp_path):
    with pytest.raises(ModelError, match="Cannot load the model"):
        kgrag.open(shop.path, str(tmp_path / "absent")).extract("Apple")


def test_a_real_server_answers(shop, real_server):
    graph = kgrag.open(shop.path, kgrag.Model(SMALL_MODEL, real_server, timeout=300))
    assert "Paris" in graph.ask("Name the capital of France in one word.", "France", context=()).answer
    assert graph.title("124300").title.startswith("Rolex Oyster Perpetual 124300")
    assert graph.usage.calls == 2
    assert graph.usage.prompt_tokens > 50


def test_tuning_lowers_the_loss_and_its_folder_works_as_a_model(shop, tmp_path):
    options = {
        "model": SMALL_MODEL,
        "context": (),
        "task": "title",
        "tuning": kgrag.Tuning(16, epochs=1, batch_size=4),
    }
    tuned = kgrag.tune(shop.path, tmp_path, **options)
    assert tuned.loss_after < 0.9 * tuned.loss_before
    answer = kgrag.open(shop.path, str(tmp_path)).title("Nike Dunk", raw=True, show_prompt=True)
    assert "Nike Dunk" in answer.title
    assert "<context>" not in answer.prompt
    with pytest.raises(InputError, match="other examples or settings"):
        kgrag.tune(shop.path, tmp_path, **{**options, "task": "extract"})
