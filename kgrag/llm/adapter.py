"""The note that `kgrag tune` keeps beside an adapter."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from kgrag.errors import ModelError

NOTE = "kgrag_adapter.json"


@dataclass(frozen=True)
class AdapterNote:
    """The prompts that an adapter expects, and how far its tuning got."""

    task: str
    context: list[str]
    recipe: str
    """A digest of the examples and settings. Only the same run may go on from a checkpoint."""
    is_done: bool = False
    loss_before: float | None = None
    loss_after: float | None = None

    def write(self, folder: Path) -> None:
        draft = folder / f"{NOTE}.new"
        draft.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")
        draft.replace(folder / NOTE)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (folder / NOTE).is_file():
            return None
        try:
            return cls(**json.loads((folder / NOTE).read_bytes()))
        except (ValueError, TypeError) as error:
            raise ModelError(f"{folder / NOTE} is damaged ({error}). Tune the adapter again.") from error
