import json
import shutil

import pytest

import kgrag
from kgrag.errors import GraphError, InputError
from kgrag.storage.folder import new_version
from tests.helpers import SMALL_SHOP, build, linked


@pytest.fixture
def copy(small, tmp_path):
    return shutil.copytree(small.path, tmp_path / "shop.kg")


def test_a_copied_graph_answers(copy):
    assert linked(kgrag.open(copy), "apple") == [("Brand", "Apple")]


@pytest.mark.parametrize(
    "name", ["shop.kg", "shop.kg/notes.txt", "shop.kg/kgrag.json", "shop.kg/draft/letter.txt"]
)
def test_a_build_never_overwrites_what_is_not_a_graph(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(GraphError, match="is not a graph"):
        build(SMALL_SHOP, tmp_path)
    assert [
        path.read_text() for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".jsonl"
    ] == ["mine"]


def test_a_failed_first_build_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match="no listings"):
        build([], tmp_path)
    assert not (tmp_path / "shop.kg").exists()


def test_a_failed_rebuild_leaves_the_graph_whole(copy, tmp_path):
    with pytest.raises(InputError, match="Lower --min-count"):
        build(SMALL_SHOP, tmp_path, min_count=99)
    assert kgrag.open(copy).info().listings == 6


def test_old_versions_are_pruned_but_not_from_under_a_reader(copy, tmp_path):
    reader = kgrag.open(copy)
    for size in (5, 4, 3):
        assert build(SMALL_SHOP[:size], tmp_path).info().listings == size
    assert sorted(int(path.name) for path in (copy / "versions").iterdir()) == [1, 3, 4]
    assert linked(reader, "samsung") == [("Brand", "Samsung")]


def test_a_second_writer_is_told_to_wait(tmp_path):
    with new_version(tmp_path / "shop.kg"), pytest.raises(GraphError, match="Another process is building"):
        build(SMALL_SHOP, tmp_path)


def test_a_newer_format_is_neither_read_nor_overwritten(copy, tmp_path):
    (copy / "kgrag.json").write_text(json.dumps({"format": 99, "version": 1}))
    with pytest.raises(GraphError, match="format 99"):
        kgrag.open(copy)
    with pytest.raises(GraphError, match="format 99"):
        build(SMALL_SHOP, tmp_path)


@pytest.mark.parametrize(
    "pattern", ["kgrag.json", "manifest.json", "nodes/counts.npy", "lexicon/record.json", "store/CURRENT"]
)
def test_a_damaged_file_is_named(copy, pattern):
    next(copy.rglob(pattern)).write_bytes(b"")
    with pytest.raises(GraphError, match=f"{pattern.partition('/')[0]} is damaged"):
        kgrag.open(copy).context("apple")
