"""A model that runs on this machine: on CUDA or MPS when present, else on the CPU."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import Any

import torch
from transformers import DynamicCache

from kgrag.errors import ReplyError
from kgrag.llm.backend import Completion, Prompt
from kgrag.llm.constraint import Constraints
from kgrag.llm.weights import left_padded, load_weights, prompt_ids, window_of
from kgrag.settings import Model


@dataclass
class _Row:
    number: int
    prompt: list[int]
    room: int
    matcher: Any
    reply: list[int] = field(default_factory=list)
    is_complete: bool = False


class LocalModel:
    """Decodes greedily, in batches of prompts of like length."""

    def __init__(self, model: Model) -> None:
        self._model, self._tokenizer = load_weights(model.name)
        config = self._model.config.get_text_config()
        self._constraints = Constraints(self._tokenizer, config.vocab_size)
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        # transformers renamed this argument within version 5.
        self._cache_name = (
            "cache" if "cache" in signature(self._model.forward).parameters else "past_key_values"
        )
        self.batch_size = model.batch_size
        self.window = model.window or window_of(self._model)
        files = sorted(Path(model.name).glob("*.safetensors")) if Path(model.name).is_dir() else []
        stamps = [(str(file.resolve()), file.stat().st_mtime_ns) for file in files]
        self.identity = f"{model.name} {getattr(self._model.config, '_commit_hash', '')} {stamps}"

    def count_tokens(self, text: str) -> float:
        return len(prompt_ids(self._tokenizer, text))

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Completion | ReplyError]]:
        ids = [prompt_ids(self._tokenizer, prompt.text) for prompt in prompts]
        # The longest go first, to fail early.
        waiting = sorted(range(len(prompts)), key=lambda at: -len(ids[at]))
        while waiting:
            rows = [self._row(at, ids[at], prompts[at]) for at in waiting[: self.batch_size]]
            if self._fits(rows):
                for row in rows:
                    text = self._tokenizer.decode(row.reply, skip_special_tokens=True)
                    yield row.number, Completion(text, not row.is_complete, len(row.prompt), len(row.reply))
            elif len(rows) > 1:
                self.batch_size = len(rows) // 2
                continue
            else:
                yield (
                    rows[0].number,
                    ReplyError("The GPU has too little memory for this prompt. Lower --window."),
                )
            del waiting[: len(rows)]

    def _row(self, number: int, ids: list[int], prompt: Prompt) -> _Row:
        return _Row(
            number, ids, prompt.max_tokens, prompt.schema and self._constraints.matcher(prompt.schema)
        )

    def _fits(self, rows: list[_Row]) -> bool:
        try:
            self._decode(rows)
        except torch.OutOfMemoryError:
            return False
        return True

    @torch.inference_mode()  # type: ignore[untyped-decorator, unused-ignore]
    def _decode(self, rows: list[_Row]) -> None:
        """Unlike `generate`, this drops a row once it is done, so one long reply does not slow the rest."""
        device = self._model.device
        tokens, mask = left_padded([row.prompt for row in rows], self._tokenizer.pad_token_id, device)
        cache = DynamicCache(config=self._model.config)
        while rows:
            positions = (mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            inputs = {"attention_mask": mask, "position_ids": positions, self._cache_name: cache}
            logits = self._model(tokens, use_cache=True, logits_to_keep=1, **inputs).logits[:, -1]
            chosen = self._constraints.mask(logits, [row.matcher for row in rows]).argmax(dim=1)
            going = [at for at, token in enumerate(chosen.tolist()) if self._extend(rows[at], token)]
            if 0 < len(going) < len(rows):
                cache.reorder_cache(torch.tensor(going, device=device))
            rows, tokens = [rows[at] for at in going], chosen[going, None]
            mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)

    def _extend(self, row: _Row, token: int) -> bool:
        """Add a token to a reply, and say whether more are to come."""
        row.reply.append(token)
        if row.matcher:
            row.matcher.consume_token(token)
        row.is_complete = token in self._ends or bool(row.matcher and row.matcher.is_stopped())
        return not row.is_complete and len(row.reply) < row.room
