import pytest

from tests.serving import served


@pytest.fixture(scope="session")
def site(shop):
    limits = ("--query-timeout", 4, "--query-memory", 300, "--max-result", 2)
    with served(shop.path, *limits, "--allow-origin", "https://friend.example/") as running:
        yield running
