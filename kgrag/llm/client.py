"""Asks a model in bulk: each distinct prompt once, within the cap on calls, and with the tokens counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kgrag.errors import ReplyError
from kgrag.llm.backend import Backend, Completion, Prompt, connect
from kgrag.llm.cache import ReplyCache, fingerprint
from kgrag.settings import Model


@dataclass
class Usage:
    """What a model has been asked so far."""

    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    """The tokens are those of the calls."""
    cached: int = 0
    asked: int = 0
    """Prompts in all, repeated and cached ones included."""
    tokens_asked: int = 0
    """What those would have taken with no cache."""
    unanswered: int = 0
    """Prompts that got no reply."""


class Client:
    """Connects when it is first asked."""

    def __init__(self, model: Model) -> None:
        self.model, self.usage = model, Usage()

    @cached_property
    def backend(self) -> Backend:
        return connect(self.model)

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion | ReplyError]:
        """The outcomes, in order."""
        keys = [fingerprint(self.backend.identity, prompt) for prompt in prompts]
        distinct, cap = dict(zip(keys, prompts, strict=True)), self.model.max_calls
        outcomes: dict[str, Completion | ReplyError] = {}
        if self._cache:
            outcomes |= {key: kept for key in distinct if (kept := self._cache.get(key))}
        self.usage.cached += len(outcomes)
        due = [key for key in distinct if key not in outcomes]
        if cap is not None:
            del due[max(cap - self.usage.calls, 0) :]
        for at, outcome in self.backend.complete([distinct[key] for key in due]):
            outcomes[due[at]] = outcome
            self._record(due[at], outcome)
        capped = ReplyError(f"The cap of {cap} calls is reached. Run again to go on, or raise --max-calls.")
        ordered = [outcomes.get(key, capped) for key in keys]
        replies = [reply for reply in ordered if isinstance(reply, Completion)]
        self.usage.asked += len(ordered)
        self.usage.unanswered += len(ordered) - len(replies)
        self.usage.tokens_asked += sum(reply.prompt_tokens + reply.reply_tokens for reply in replies)
        return ordered

    def _record(self, key: str, outcome: Completion | ReplyError) -> None:
        self.usage.calls += 1
        if isinstance(outcome, Completion):
            self.usage.prompt_tokens += outcome.prompt_tokens
            self.usage.reply_tokens += outcome.reply_tokens
            if self._cache:
                self._cache.put(key, outcome)

    @cached_property
    def _cache(self) -> ReplyCache | None:
        cache = self.model.cache
        return ReplyCache(None if cache is True else Path(cache)) if cache else None
