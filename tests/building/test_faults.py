import os
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest

import kgrag
from tests.helpers import SMALL_SHOP, quads_of, write_lines
from tests.serving import KGRAG


@pytest.fixture
def copy(small, tmp_path):
    return shutil.copytree(small.path, tmp_path / "shop.kg")


def assert_whole_and_usable(copy, small):
    assert (kgrag.verify(copy), quads_of(kgrag.open(copy))) == ([], quads_of(small))
    assert kgrag.update(copy, [{"id": "next", **SMALL_SHOP[0]}]).added == 1
    assert not list(copy.glob("scratch-*"))


@pytest.mark.parametrize("how", ["interrupt", "kill"])
def test_a_stopped_build_leaves_the_graph_whole_and_no_process_behind(small, copy, shop_listings, how):
    command = [KGRAG, "build", shop_listings, "-o", copy]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as build:
        assert any(line.startswith("Learning") for line in build.stderr)
        children = build.children(recursive=True)
        os.killpg(build.pid, signal.SIGINT) if how == "interrupt" else build.kill()
        messages = build.stderr.read()
    time.sleep(0.3)
    assert children
    assert all(left.status() == "zombie" for left in psutil.wait_procs(children, 1)[1])
    assert how == "kill" or "Traceback" not in messages
    assert_whole_and_usable(copy, small)


@pytest.mark.parametrize("room", [2_000, 200_000])
def test_a_disk_with_no_room_gets_a_message(small, copy, shop_listings, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = subprocess.run(
        [KGRAG, "build", shop_listings, "-o", copy], preexec_fn=limit, capture_output=True, text=True
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    assert "Error: Cannot write" in result.stderr
    assert_whole_and_usable(copy, small)


def test_one_listing_cannot_blow_up_the_pairs(tmp_path):
    sheet = {"title": "Sheet", "aspects": {f"Spec {number}": "on" for number in range(900)}}
    graph = kgrag.build(write_lines(tmp_path / "a.jsonl", [sheet]), tmp_path / "shop.kg", min_edge_count=2)
    assert graph.info().nodes == 900
    assert graph.catalogue[0].evidence.statistics.together.nnz == 250**2
