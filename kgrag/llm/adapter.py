"""The note that `kgrag tune` leaves beside an adapter: the prompts that it was tuned on."""

import json
from collections.abc import Sequence
from pathlib import Path

from kgrag.errors import ModelError

NOTE = "kgrag_adapter.json"


def write_note(folder: Path, task: str, context: Sequence[str]) -> None:
    (folder / NOTE).write_text(json.dumps({"task": task, "context": list(context)}), encoding="utf-8")


def tuned_context(model: str, task: str) -> list[str] | None:
    """The kinds of context that this model was tuned with, if it is an adapter for the task."""
    path = Path(model) / NOTE
    if not path.is_file():
        return None
    try:
        note = json.loads(path.read_bytes())
        return list(note["context"]) if note["task"] == task else None
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged ({error}). Tune the adapter again.") from error
