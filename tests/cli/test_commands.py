import json
import subprocess
import sys

import pytest

from tests.helpers import SMALL_SHOP, write_lines


def test_the_demo_answers_the_papers_three_examples(run):
    status, output, _ = run("demo")
    assert status == 0
    for expected in (
        "synthetic",
        "iPhone 15 Pro ",
        "iOS",
        "Hexa-Core",
        "Rolex Oyster Perpetual 124300",
        "Adidas",
        "Puma",
        "--model",
    ):
        assert expected in output


def test_the_demo_runs_the_same_examples_through_a_model(run, server):
    status, output, messages = run("demo", "--model", "m", "--base-url", server.url)
    assert (status, len(server.prompts)) == (0, 3)
    assert "iPhone 15 Pro" in output
    assert "Model calls: 3" in messages


def test_build_reports_skipped_rows_and_progress(run, tmp_path):
    status, output, messages = run("build", write_lines(tmp_path / "shop.jsonl", [*SMALL_SHOP, {}]))
    assert status == 0
    assert "Built shop.kg" in output
    assert "6 listings, 1 category, 7 nodes, 20 edges, 1 row skipped" in output
    assert "shop.jsonl:7: has no title" in messages
    assert "Embedding" in messages
    assert "Embedded with pyRDF2Vec" in run("info", "shop.kg")[1]


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        (["info"], {"listings", "categories", "nodes", "edges"}),
        (["extract", "Apple"], {"category", "aspects", "facts"}),
        (["title", "124300"], {"title", "guessed"}),
        (["rewrite", "Nike", "--aspect", "Brand"], {"rewrites"}),
        (["context", "Apple", "-k", "2", "-m", "1"], {"linked", "neighbours", "similar", "text"}),
        (["sparql", "SELECT * { ?s ?p ?o } LIMIT 1"], {"head", "results"}),
        (["ask", "Praise it", "Apple", "--show-prompt"], {"prompt"}),
    ],
)
def test_each_command_prints_for_people_and_as_json(run, shop, command, fields):
    status, output, _ = run(command[0], shop.path, *command[1:], "--json")
    assert status == 0
    assert json.loads(output).keys() >= fields
    status, output, _ = run(command[0], shop.path, *command[1:])
    assert status == 0
    assert len(output.splitlines()) > 1


def test_a_file_gets_one_line_for_each_row(run, shop, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"title": "Apple"}\nnot json\n{"title": "Nike", "known": {"Size": ["9"]}}\n'
    )
    status, output, messages = run("extract", shop.path, "--input", "in.jsonl", "--json")
    first, failed, last = map(json.loads, output.splitlines())
    assert (status, first["category"], last["aspects"]["Size"]) == (1, "Phones", ["9"])
    assert list(failed) == ["error"]
    assert failed["error"].startswith("in.jsonl:2")
    assert "1 of 3 inputs failed" in messages


def test_a_table_can_be_the_input(run, shop, tmp_path):
    (tmp_path / "in.csv").write_text("Query;Aspect\nred nike;Color\n")
    status, output, _ = run("rewrite", shop.path, "--input", "in.csv", "--json")
    assert (status, json.loads(output)["details"][0]["substitutions"][0]["old"]) == (0, "red")


def test_a_text_file_has_one_input_on_each_line(run, shop, tmp_path):
    (tmp_path / "in.txt").write_text("124300\n\nsamba, white\n")
    _, output, _ = run("title", shop.path, "--input", "in.txt", "--json")
    assert [json.loads(line)["input"] for line in output.splitlines()] == ["124300", "samba, white"]


def test_text_cannot_act_as_markup_or_a_terminal_code(run, shop):
    _, output, _ = run("extract", shop.path, "[/bold] Apple :smile: \x1b[2J")
    assert "[/bold] Apple :smile:" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build absent.csv", "Cannot read absent.csv: No such file"),
        ("build empty.csv", "empty.csv is empty"),
        ("build empty.csv -o .", "is not a graph, so it was left alone"),
        ("build empty.csv --min-count 0", "min-count must be at least 1"),
        ("build empty.csv --base-iri shop", "base IRI"),
        ("info .", ". is not a graph"),
        ("info absent.kg", "absent.kg does not exist"),
        ("extract GRAPH", "either a text or --input"),
        ("extract GRAPH --input absent.jsonl", "No such file"),
        ("extract GRAPH --input empty.csv", "empty.csv is empty"),
        ("extract GRAPH Apple --category Hats", 'no category "Hats"'),
        ("extract GRAPH Apple --known Color", "NAME=VALUE"),
        ("extract GRAPH Apple --context everything", "kind of context"),
        ("extract GRAPH Apple --templates absent", "not a folder with .jinja files"),
        ("extract GRAPH Apple --model m --base-url localhost", "base URL is not valid"),
        ("extract GRAPH Apple --model m", 'needs the "local" extra'),
        ("rewrite GRAPH Nike --aspect Colr", "Did you mean Color"),
        ("ask GRAPH Praise Apple", "needs a language model"),
        ("sparql GRAPH SELEKT", "cannot be run"),
        ("tune GRAPH -o adapter", 'needs the "local" extra'),
        ("eval GRAPH --report empty.csv", "must be an .html file"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, shop, tmp_path, monkeypatch, command, message):
    monkeypatch.setitem(sys.modules, "peft", None)
    (tmp_path / "empty.csv").touch()
    status, output, messages = run(*[shop.path if word == "GRAPH" else word for word in command.split()])
    assert (status, output, len(messages.splitlines())) == (1, "", 1)
    assert message in messages


def test_model_options_reach_the_endpoint_and_usage_is_told(run, shop, server):
    options = ["--model", "m", "--base-url", server.url, "--no-context", "--show-prompt"]
    status, output, messages = run("extract", shop.path, "Apple", *options)
    assert status == 0
    assert server.prompts[0] in output
    assert "<context>" not in output
    assert "Model calls: 1, with 100 tokens in and 10 out" in messages


def test_help_imports_nothing_heavy():
    code = "import sys, kgrag.cli.app; print({'numpy', 'spacy', 'duckdb', 'openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_terminal_without_unicode_still_gets_an_answer(small, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [
        sys.executable,
        "-c",
        "from kgrag.cli.app import main; main()",
        "sparql",
        small.path,
        'SELECT ("é" AS ?x) {}',
    ]
    assert subprocess.check_output(command).split() == [b"x", b"?"]
