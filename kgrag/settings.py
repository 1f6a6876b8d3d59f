"""The choices that a user makes. Light to import, since the command line shows their defaults."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from pathlib import Path
from typing import TypeAlias

from kgrag.errors import InputError, unknown_name

StrPath: TypeAlias = str | os.PathLike[str]

MAX_TITLE_LENGTH = 80
REWRITES = 5
SURE = 0.9
LIKELY = 0.7
FINDINGS = 1_000
SUGGESTIONS = 50
LOW_STOCK = 2
TASKS = ("extract", "title", "rewrite")
ENGINES = ("local", "spark")
SMALL_CATEGORY = 30
"""A category with fewer listings also draws on the whole shop."""
CONTEXT_TOKENS = 500
GPU_MODEL = "Qwen/Qwen3-8B"
CPU_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_KINDS = ("neighbours", "similar", "candidates", "listings")


@dataclass(frozen=True)
class Settings:
    """What a user can set for a build."""

    min_count: int = 1
    min_edge_count: int | None = None
    base_iri: str = "https://kgrag.example/shop/"
    seed: int = 0

    def __post_init__(self) -> None:
        require_at_least(1, min_count=self.min_count, min_edge_count=self.min_edge_count)
        require_at_least(0, seed=self.seed)


@dataclass(frozen=True)
class Columns:
    """How to read files of listings, where kgrag's guess is wrong."""

    title: str | None = None
    id: str | None = None
    category: str | None = None
    attribute: str | None = None
    value: str | None = None
    """These two are for a table with a row for each attribute."""
    aspects: Sequence[str] = ()
    """Columns to take as aspects, though their names suggest a price, a description or the like."""
    ignore: Sequence[str] = ()
    platform: str | None = None
    encoding: str | None = None
    are_hints: bool = field(default=False, repr=False)
    """Whether a file may lack the columns that are named."""

    def __post_init__(self) -> None:
        for name in ("aspects", "ignore"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))

    def or_else(self, earlier: "Columns") -> "Columns":
        """If these name no column, those that a build was given, for the files that have them."""
        unnamed = replace(self, platform=None, encoding=None) == Columns()
        return (
            replace(earlier, platform=self.platform, encoding=self.encoding, are_hints=True)
            if unnamed
            else self
        )


@dataclass(frozen=True)
class Model:
    """A language model, and the limits on asking it.

    With `base_url`, or else OPENAI_BASE_URL, it is a model at an OpenAI-compatible endpoint.
    Without, it is a Hugging Face name or a folder, and runs on this machine.
    """

    name: str
    base_url: str | None = None
    timeout: float = 60
    """Seconds for one input at an endpoint, retries included."""
    concurrency: int = 8
    """Requests in flight at an endpoint."""
    batch_size: int = 16
    """Prompts that a local model answers at once."""
    max_calls: int | None = None
    """Prompts to send in all. Those that the cache answers are free."""
    window: int | None = None
    """Tokens of prompt and reply. A local model knows its own, and an endpoint is taken to have 4,096."""
    cache: Path | bool = True
    """The file that keeps replies, or True for one in the user's cache folder."""

    def __post_init__(self) -> None:
        require_at_least(1, concurrency=self.concurrency, batch_size=self.batch_size, window=self.window)
        require_at_least(0, max_calls=self.max_calls)
        if self.timeout <= 0:
            raise InputError(f"timeout must be more than 0 seconds, not {self.timeout}.")

    @property
    def endpoint(self) -> str | None:
        """The URL that prompts go to, or None for a local model."""
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or None


@dataclass(frozen=True)
class Prompting:
    """How a task uses the language model."""

    context: Sequence[str] | None = None
    """Which of CONTEXT_KINDS go into the prompt. None gives the task's default, and () no context."""
    neighbours: int | None = None
    similar: int | None = None
    """K and M, as in the context task. By default they follow a token budget."""
    raw: bool = False
    """Give the model's own answer, unchecked."""
    only_unsure: bool = False
    """Ask the model only where the graph is in doubt."""
    show_prompt: bool = False
    """Put the prompt in the answer. This works without a model too."""

    def __post_init__(self) -> None:
        if isinstance(self.context, str):
            object.__setattr__(self, "context", (self.context,))
        for kind in self.context or ():
            if kind not in CONTEXT_KINDS:
                raise unknown_name("A prompt", "kind of context", kind, CONTEXT_KINDS)


@dataclass(frozen=True)
class Tuning:
    """How a LoRA adapter is trained."""

    examples: int = 2_000
    """The most to learn from."""
    epochs: int = 2
    batch_size: int = 8
    learning_rate: float | None = None
    """By default it suits the model's width: about 0.001 for the smallest models, and 0.00015 at 8B."""
    rank: int = 16

    def __post_init__(self) -> None:
        require_at_least(
            1, examples=self.examples, epochs=self.epochs, batch_size=self.batch_size, rank=self.rank
        )
        if self.learning_rate is not None and not self.learning_rate > 0:
            raise InputError(f"learning-rate must be more than 0, not {self.learning_rate}.")


@dataclass(frozen=True)
class Serving:
    """Who may reach the server, and the limits on one SPARQL query."""

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    allow_origins: Sequence[str] = ()
    allow_hosts: Sequence[str] = ()
    query_timeout: float = 30
    """Seconds."""
    query_memory: float = 1_000
    max_result: float = 100
    """Both in megabytes."""

    def __post_init__(self) -> None:
        if not self.is_private and not self.token:
            raise InputError(
                f'Other machines can reach "{self.host}", so it needs a token. Set KGRAG_TOKEN to a secret.'
            )
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("The token must be printable ASCII with no spaces, or no header can carry it.")
        if not 0 <= self.port < 2**16:
            raise InputError(f"port must be from 0 to 65535, not {self.port}.")
        for name in ("query_timeout", "query_memory", "max_result"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name.replace('_', '-')} must be more than 0.")
        for origin in self.origins:
            if not re.fullmatch(r"https?://[^/\s]+|\*", origin):
                raise InputError(f'"{origin}" is not an origin. Give one such as https://yasgui.example.')

    @property
    def origins(self) -> list[str]:
        """The allowed origins, as browsers send them."""
        return [origin.lower().rstrip("/") for origin in self.allow_origins]

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the host."""
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"


def require_at_least(least: int, **options: int | None) -> None:
    """Refuse any option that is given and is too small."""
    for name, value in options.items():
        if value is not None and value < least:
            raise InputError(f"{name.replace('_', '-')} must be at least {least}, not {value}.")
