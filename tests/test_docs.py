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


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.S | re.M)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.fixture
def folder(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(shop.path, "demo.kg")
    shutil.copytree(shop.path, "shop.kg")
    Path("listings.csv").write_text(*blocks("csv"))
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


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["reference"](), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace("'", "").replace(" ", "-") for heading in headings]
