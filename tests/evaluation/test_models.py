import pytest

import kgrag
from tests.helpers import listing, write_lines
from tests.random_model import save_random_model


@pytest.mark.heavy
def test_all_four_settings_are_measured_and_a_second_run_reuses_the_work(tmp_path):
    pytest.importorskip("torch")
    rows = [listing(f"Acme cordless drill model {n} with light", Brand="Acme") for n in range(30)]
    source, model = write_lines(tmp_path / "shop.jsonl", rows), save_random_model(tmp_path / "base")
    options = {
        "tasks": ["title"],
        "model": model,
        "tuning": kgrag.Tuning(4, epochs=1),
        "work": tmp_path / "work",
    }
    first, second = (
        {row.system: row for row in kgrag.evaluate(source, **options).tasks[0].rows} for _ in range(2)
    )
    for setting in ("Zero-shot", "Zero-shot with context", "Tuned", "Tuned with context"):
        assert first[setting].seconds > 0 < first[setting].tokens
        assert (second[setting].scores, second[setting].seconds) == (first[setting].scores, None)
    assert first["Tuned with context, grounded"].scores == first["kgrag, graph only"].scores
