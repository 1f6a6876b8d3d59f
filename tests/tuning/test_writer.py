import json

import pytest

import kgrag
from kgrag.errors import InputError
from tests.helpers import listing, write_lines


def exported(folder, name):
    chats = [json.loads(line)["messages"] for line in (folder / f"{name}.jsonl").read_text().splitlines()]
    assert {tuple(message["role"] for message in chat) for chat in chats} == {("user", "assistant")}
    return [(prompt["content"], json.loads(reply["content"])) for prompt, reply in chats]


def test_no_examples_context_comes_from_its_own_listing(tmp_path):
    """Each listing has a part number that only it could tell."""
    rows = [listing(f"Acme drill {n}", Brand="Acme", MPN=f"Z{n}Z", Condition="Used") for n in range(100, 130)]
    source = write_lines(tmp_path / "shop.jsonl", rows * 2)
    tuned = kgrag.tune(
        source, tmp_path / "chat", context=["candidates", "neighbours", "listings"], export=True
    )
    training, held = exported(tmp_path / "chat", "train"), exported(tmp_path / "chat", "test")
    assert (tuned.examples, tuned.test_examples) == (len(training), len(held))
    assert len({prompt for prompt, _ in training + held}) == 30
    for prompt, reply in training + held:
        brand, part_number = reply["aspects"]
        assert brand == "Brand: Acme"
        assert "MPN: Z" in prompt
        assert part_number not in prompt
    assert not any(reply["aspects"][1] in prompt for prompt, _ in training for _, reply in held)


def test_a_labelled_file_and_a_log_can_be_the_source(small, tmp_path):
    titles = write_lines(
        tmp_path / "titles.jsonl", [{"query": f"apple {n}", "title": f"Apple Phone {n}"} for n in range(20)]
    )
    kgrag.tune(small.path, tmp_path / "titles", task="title", labelled=titles, context=(), export=True)
    assert all(
        reply["title"].startswith("Apple Phone") and "<context>" not in prompt
        for prompt, reply in exported(tmp_path / "titles", "train")
    )
    log = write_lines(tmp_path / "log.jsonl", [{"query": "apple phone", "target": "nokia phone"}] * 20)
    kgrag.tune(small.path, tmp_path / "log", task="rewrite", search_log=log, context=(), export=True)
    assert exported(tmp_path / "log", "train")[0][1] == {"rewrites": ["nokia phone", "Samsung phone"]}


def test_a_folder_with_other_files_is_left_alone(small, tmp_path):
    (tmp_path / "train.jsonl").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        kgrag.tune(small.path, tmp_path, export=True)


def test_rewrites_need_a_log(small, tmp_path):
    with pytest.raises(InputError, match="--search-log"):
        kgrag.tune(small.path, tmp_path, task="rewrite", export=True)
