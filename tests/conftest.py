"""Graphs that many tests share, and the rule that CI tolerates no skip."""

import os
import sys

import pytest
from hypothesis import settings

import kgrag
from kgrag.cli.app import main
from kgrag.demo.inventory import synthetic_listings, write_inventory
from tests.helpers import SMALL_SHOP, build
from tests.scripted_server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _private_environment(monkeypatch, tmp_path):
    """No test may reach the developer's endpoint, key or reply cache."""
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user-cache")


@pytest.fixture(scope="session")
def shop_listings(tmp_path_factory):
    return write_inventory(tmp_path_factory.mktemp("shop") / "listings.jsonl", each=400)


@pytest.fixture(scope="session")
def shop(shop_listings):
    """The demo's phones, watches and sneakers."""
    return kgrag.build(shop_listings, shop_listings.with_name("shop.kg"))


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Few enough listings to count by hand."""
    return build(SMALL_SHOP, tmp_path_factory.mktemp("small"), min_edge_count=1)


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running
        running.shutdown()


@pytest.fixture
def with_model(shop, server):
    """Opens the shop with the scripted server as its model."""
    return lambda **limits: kgrag.open(shop.path, kgrag.Model("scripted", server.url, **limits))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command line in a scratch folder, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["kgrag", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def close_call(shop):
    """An extraction whose best runner-up only just missed an aspect that is still empty."""
    answers = shop.extract([" ".join(row["title"].split()[:3]) for row in synthetic_listings(40, seed=5)])
    return next(a for a in answers for f in a.runners_up[:1] if f.is_close_call and f.aspect not in a.aspects)
