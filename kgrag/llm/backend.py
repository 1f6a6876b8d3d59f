"""What kgrag asks of a language model. An endpoint and a local model both provide it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol

from kgrag.errors import ModelError, ReplyError
from kgrag.settings import Model

_LOCAL_IMPORTS = ("torch", "transformers", "llguidance", "peft")


@dataclass(frozen=True)
class Prompt:
    """A message, and the JSON schema that the reply must follow, if any."""

    text: str
    schema: dict[str, Any] | None
    max_tokens: int


@dataclass(frozen=True)
class Completion:
    """A model's reply."""

    text: str
    is_cut: bool
    prompt_tokens: int
    reply_tokens: int


class Backend(Protocol):
    identity: str
    """Changes whenever the replies could. It holds no secret."""
    window: int

    def count_tokens(self, text: str) -> float: ...

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Completion | ReplyError]]:
        """Each prompt's number and outcome, as it finishes. Raises ModelError if none can succeed."""


def connect(model: Model) -> Backend:
    """Nothing leaves the machine unless the user has given a URL."""
    if base_url := model.endpoint:
        from kgrag.llm.endpoint import Endpoint

        return Endpoint(model, base_url)
    require_local_extra()
    from kgrag.llm.local import LocalModel

    return LocalModel(model)


def require_local_extra() -> None:
    if not all(map(find_spec, _LOCAL_IMPORTS)):
        raise ModelError(
            'A local model needs the "local" extra. In a clone of kgrag, run: pip install ".[local]". '
            "For a model at an endpoint, give --base-url."
        )
