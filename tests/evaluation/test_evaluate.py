import re

import pytest

import kgrag
from kgrag.datasets.cases import read_cases, title_origin
from kgrag.datasets.dataset import Dataset
from kgrag.evaluation.report import report_html
from kgrag.evaluation.tables import tables
from tests.helpers import SMALL_SHOP, build, listing, write_lines
from tests.scripted_server import completion


@pytest.fixture(scope="module")
def evaluation(shop):
    return kgrag.evaluate(shop.path)


def test_no_title_is_on_both_sides_of_the_split(shop_listings):
    parts = Dataset.read([shop_listings], None, kgrag.Settings(), kgrag.Columns(), kgrag.Observer()).split()
    training, held = ({title_origin(listing.title) for listing in part.listings} for part in parts)
    assert not training & held
    assert sum(len(part.listings) for part in parts) == 1200
    assert 0.15 < len(held) / len(training | held) < 0.25


def test_the_graph_beats_both_baselines(evaluation):
    for result, metric in zip(evaluation.tasks, ("F1", "Jaccard"), strict=False):
        *baselines, graph = (row.scores[metric].value for row in result.rows)
        assert len(baselines) == 2
        assert graph > max(baselines)


def test_sure_facts_are_right(evaluation):
    (point,) = (point for point in evaluation.curve if point.confidence == 0.9)
    assert point.precision >= 97
    assert point.recall >= 80


def test_rewrites_are_not_measured_without_a_log(evaluation):
    assert "Rewrites: not measured: it needs a search log" in [table.heading for table in tables(evaluation)]


def test_the_report_stands_alone_and_has_its_plots(evaluation):
    page = report_html(evaluation)
    assert page.count("<svg") == 2
    assert "the worst mistakes" in page
    assert not re.search(r"src=|href=|<script|@import", page)


@pytest.fixture
def own_files(tmp_path):
    tests = {
        "extract": [SMALL_SHOP[0], listing("Apple <script>", Brand="Samsung")],
        "title": [{"query": "Samsung", "title": "Samsung Galaxy S23"}],
        "rewrite": [{"query": "apple phone", "target": "Samsung phone", "aspect": "Brand"}],
    }
    paths = {task: write_lines(tmp_path / f"{task}.jsonl", rows) for task, rows in tests.items()}
    return {"sources": write_lines(tmp_path / "shop.jsonl", SMALL_SHOP), "tests": paths}


def test_the_users_own_test_files_are_used_and_kept_out_of_the_graph(own_files):
    evaluation = kgrag.evaluate(**own_files)
    assert (evaluation.listings, [result.cases for result in evaluation.tasks]) == (5, [2, 1, 1])
    assert evaluation.tasks[2].rows[-1].scores["Recall@5"].value == 100
    assert "Apple &lt;script&gt;" in report_html(evaluation)


def test_a_model_at_an_endpoint_adds_its_rows_and_their_cost(own_files, server):
    server.script = lambda request: completion({"aspects": ["Brand: Apple"] * ("<context>" in str(request))})
    (result,) = kgrag.evaluate(**own_files, tasks=["extract"], model=kgrag.Model("m", server.url)).tasks
    rows = {row.system: row for row in result.rows}
    assert [rows[name].scores["Recall"].value for name in ("Zero-shot", "Zero-shot with context")] == [0, 25]
    assert (rows["Zero-shot"].tokens, len(server.requests)) == (110, 4)


def test_repeated_inputs_do_not_hide_the_time_of_an_answer(own_files, server):
    write_lines(own_files["tests"]["title"], [{"query": "Samsung", "title": "Samsung Galaxy S23"}] * 140)
    (result,) = kgrag.evaluate(**own_files, tasks=["title"], model=kgrag.Model("m", server.url)).tasks
    assert next(row for row in result.rows if row.system == "Zero-shot").seconds > 0


def test_the_cap_on_calls_holds_for_the_whole_evaluation(own_files, server):
    evaluation = kgrag.evaluate(**own_files, model=kgrag.Model("m", server.url, max_calls=3))
    assert evaluation.model_calls == len(server.requests) == 3


def test_a_graphs_own_log_cannot_be_its_test(tmp_path):
    log = write_lines(tmp_path / "log.jsonl", [{"query": "apple", "target": "samsung"}] * 3)
    dataset = Dataset.read(
        [build(SMALL_SHOP, tmp_path, search_log=log).path], None, kgrag.Settings(), None, print
    )
    assert len(dataset.log) == 3
    assert dataset.without({case.origin for case in read_cases("rewrite", log, None, print)}).log == []
