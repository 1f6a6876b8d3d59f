import json
import random
import shutil
from contextlib import suppress

import pytest

import kgrag
from kgrag.errors import GraphError, InputError
from kgrag.storage.writing import sole_writer
from tests.helpers import SMALL_SHOP, build, linked, select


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
    with pytest.raises(InputError, match="is empty"):
        build([], tmp_path)
    assert not (tmp_path / "shop.kg").exists()


def test_a_failed_rebuild_leaves_the_graph_whole(copy, tmp_path):
    with pytest.raises(InputError, match="Lower --min-count"):
        build(SMALL_SHOP, tmp_path, min_count=99)
    assert kgrag.open(copy).info().listings == 6


def test_old_versions_are_pruned_but_not_from_under_a_reader(copy, tmp_path):
    reader = kgrag.open(copy)
    for size in (5, 4, 3, 2):
        assert build(SMALL_SHOP[:size], tmp_path).info().listings == size
    assert sorted(int(path.name) for path in (copy / "versions").iterdir()) == [1, 3, 4, 5]
    assert linked(reader, "samsung") == [("Brand", "Samsung")]


def test_a_second_writer_is_told_to_wait(tmp_path):
    with sole_writer(tmp_path / "shop.kg"), pytest.raises(GraphError, match="Another process is changing"):
        build(SMALL_SHOP, tmp_path)


def test_a_newer_format_is_neither_read_nor_overwritten(copy, tmp_path):
    (copy / "kgrag.json").write_text(json.dumps({"format": 99, "version": 1}))
    with pytest.raises(GraphError, match="format 99"):
        kgrag.open(copy)
    with pytest.raises(GraphError, match="format 99"):
        build(SMALL_SHOP, tmp_path)


@pytest.mark.parametrize("harm", ["flip", "remove"])
def test_any_damaged_or_missing_file_is_named_and_never_changes_an_answer(small, copy, harm):
    def answers(graph):
        tasks = (graph.extract, graph.title, graph.rewrite, graph.context)
        return [task("apple black") for task in tasks], select(
            graph, "SELECT * { ?s kg:count ?n } ORDER BY ?s"
        )

    expected, files = answers(small), [own for own in copy.glob("versions/*/**/*") if own.is_file()]
    for path in random.Random(0).sample(files, 25) + [
        own for own in files if own.parent.name in ("store", "000001")
    ]:
        if whole := path.read_bytes():
            middle = len(whole) // 2
            path.unlink()
            if harm == "flip":
                path.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
            faults = kgrag.verify(copy)
            assert faults, path
            assert path.name == "checksums.json" or faults == [
                f"{path} is {'damaged' if harm == 'flip' else 'missing'}."
            ]
            with suppress(GraphError):
                assert answers(kgrag.open(copy)) == expected
            path.write_bytes(whole)
    assert kgrag.verify(copy) == []


def test_a_rollback_can_be_undone_and_mends_a_lost_pointer(copy, tmp_path, run):
    build(SMALL_SHOP[:3], tmp_path)
    assert "1 (current)" in run("versions", copy, "--rollback")[1]
    assert kgrag.open(copy).info().listings == 6
    assert "no earlier version" in run("versions", copy, "--rollback")[2]
    (copy / "kgrag.json").unlink()
    assert "--use N" in run("info", copy)[2]
    assert run("versions", copy, "--use", 2)[0] == 0
    assert [(own.listings, own.is_current) for own in kgrag.versions(copy)] == [(6, False), (3, True)]


def test_a_change_after_a_rollback_can_be_rolled_back_to_the_same_version(copy, tmp_path):
    for size in (5, 4):
        build(SMALL_SHOP[:size], tmp_path)
    kgrag.rollback(copy, 1)
    build(SMALL_SHOP[:3], tmp_path)
    assert kgrag.rollback(copy) == 1
