"""The manual's examples run, in a folder that has the demo's graph."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import kgrag

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WALKTHROUGHS = [ROOT / f"docs/{name}.md" for name in ("curation", "shopify", "updates")]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.S | re.M)
    return [
        block
        for page in PAGES
        if page not in WALKTHROUGHS
        for block in pattern.findall(page.read_text("utf-8"))
    ]


@pytest.fixture
def folder(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(shop.path, "demo.kg")
    shutil.copytree(shop.path, "shop.kg")
    Path("listings.csv").write_text(*blocks("csv"))
    Path("queries.txt").write_text("reebok sneakers\n")
    return tmp_path


@pytest.mark.parametrize(
    "line", [line for block in blocks("sh") for line in block.splitlines() if line.startswith("kgrag")]
)
def test_a_command_runs(folder, run, line):
    status, output, messages = run(*shlex.split(line)[1:])
    assert status == 0, messages
    assert output.strip()


@pytest.mark.parametrize("code", blocks("python"), ids=range(len(blocks("python"))))
def test_a_program_runs(folder, code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_the_example_rule_is_used(folder):
    Path("phones.jinja").write_text(*blocks("jinja"))
    assert re.search(
        r"Apple phones (usually )?run iOS\.", kgrag.open("demo.kg", templates=".").context("Apple").text
    )


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.name)
def test_a_walkthrough_runs_from_start_to_end(folder, run, page):
    """A block after "`NAME`:" is added to that file. An output block must have been printed."""
    printed, commands = "", 0
    for name, language, text in re.findall(
        r"(?:`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    ):
        if name:
            with Path(name).open("a", encoding="utf-8") as file:
                file.write(text)
        elif language == "sh":
            results = [run(*shlex.split(line, comments=True)[1:]) for line in text.splitlines()]
            assert [status for status, *_ in results] == [0] * len(results), results
            printed, commands = " ".join("".join(out + err for _, out, err in results).split()), commands + 1
        elif language == "output":
            assert [
                line for line in text.splitlines() if " ".join(line.strip("…").split()) not in printed
            ] == [], printed
    assert commands > 1


def test_the_generated_pages_are_current():
    for page, text in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert page.read_text("utf-8") == text(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [
                heading.lower().replace("'", "").replace("/", "").replace(" ", "-") for heading in headings
            ]
