"""Asks a model in bulk: each distinct prompt once, within the cap on calls, and with the tokens counted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kgrag.errors import ReplyError
from kgrag.llm.backend import Backend, Completion, Prompt, connect
from kgrag.llm.cache import ReplyCache, fingerprint
from kgrag.settings import Model


@dataclass
class Usage:
    """What a model has been asked so far. The tokens are those of the calls, not of cached replies."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    asked: int = 0
    """Prompts in all, repeated and cached ones included."""
    tokens_asked: int = 0
    """What those would have taken with no cache."""


class Client:
    """Connects when it is first asked."""

    def __init__(self, model: Model) -> None:
        self.model, self.usage = model, Usage()

    @cached_property
    def backend(self) -> Backend:
        return connect(self.model)

    def complete(
        self, prompts: Sequence[Prompt], is_usable: Callable[[Completion], bool]
    ) -> list[Completion | ReplyError]:
        """The outcomes in order. Only usable replies are cached, so another run tries the others again."""
        if not prompts:
            return []
        keys = [fingerprint(self.backend.identity, prompt) for prompt in prompts]
        distinct = dict(zip(keys, prompts, strict=True))
        outcomes: dict[str, Completion | ReplyError] = {}
        for key in distinct:
            if self._cache and (kept := self._cache.get(key)):
                outcomes[key] = kept
                self.usage.cached += 1
        cap = self.model.max_calls
        due = [key for key in distinct if key not in outcomes][
            : None if cap is None else max(cap - self.usage.calls, 0)
        ]
        for at, outcome in self.backend.complete([distinct[key] for key in due]):
            outcomes[due[at]] = outcome
            self.usage.calls += 1
            if isinstance(outcome, Completion):
                self.usage.prompt_tokens += outcome.prompt_tokens
                self.usage.reply_tokens += outcome.reply_tokens
                if self._cache and is_usable(outcome):
                    self._cache.put(due[at], outcome)
        replies = [reply for reply in map(outcomes.get, keys) if isinstance(reply, Completion)]
        self.usage.asked += len(keys)
        self.usage.tokens_asked += sum(reply.prompt_tokens + reply.reply_tokens for reply in replies)
        capped = ReplyError(
            f"The cap of {cap} calls is reached. Run again to go on from here, or raise --max-calls."
        )
        return [outcomes.get(key, capped) for key in keys]

    @cached_property
    def _cache(self) -> ReplyCache | None:
        cache = self.model.cache
        return ReplyCache(None if cache is True else Path(cache)) if cache else None
