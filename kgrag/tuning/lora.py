"""Trains a LoRA adapter, with the loss on the reply alone."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch

from kgrag.errors import ModelError
from kgrag.llm.weights import best_dtype, left_padded, load_weights, prompt_ids, window_of
from kgrag.progress import Observer
from kgrag.settings import Tuning
from kgrag.tuning.checkpoint import CHECKPOINT, restore_checkpoint, save_checkpoint
from kgrag.tuning.example import Example

CHECKPOINT_SECONDS = 60
_IGNORED = -100


@dataclass(frozen=True)
class _Encoded:
    ids: list[int]
    reply_length: int


class Trainer:
    """One adapter over one base model."""

    def __init__(self, base: str, tuning: Tuning, seed: int) -> None:
        model, self._tokenizer = load_weights(base)
        torch.manual_seed(seed)
        if model.device.type != "cpu":  # on a CPU, memory is cheaper than computing each layer twice
            model.gradient_checkpointing_enable(gradient_checkpointing_kwargs={"use_reentrant": False})
        config = peft.LoraConfig(
            r=tuning.rank, lora_alpha=2 * tuning.rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        self._model = peft.get_peft_model(model, config)
        self._model.peft_config["default"].base_model_name_or_path = (
            str(Path(base).resolve()) if Path(base).is_dir() else base
        )
        self._tuning, self._seed, self._window = tuning, seed, window_of(model)
        self._rate = tuning.learning_rate or 0.6 / model.config.get_text_config().hidden_size
        self.at_once = tuning.batch_size
        """Examples in one pass. It halves when memory runs out, and a step then takes several passes."""

    def train(self, examples: Sequence[Example], folder: Path, observer: Observer) -> int:
        """Train from the folder's checkpoint, if any, and save the adapter. Gives the first step."""
        batches = self._schedule(self._encode(examples))
        if not batches:
            raise ModelError(f"No example fits the model's window of {self._window} tokens.")
        parameters = [parameter for parameter in self._model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(parameters, weight_decay=0)
        first, saved = restore_checkpoint(folder, optimizer), time.monotonic()
        observer.begin("Tuning", len(batches))
        observer.advance("Tuning", first)
        self._model.train()
        for step in range(first, len(batches)):
            warmth = min((step + 1) / (1 + len(batches) // 20), 1)
            optimizer.param_groups[0]["lr"] = self._rate * warmth * (1 - step / len(batches))
            self._loss(batches[step], learn=True)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                save_checkpoint(folder, step + 1, optimizer)
                saved = time.monotonic()
            observer.advance("Tuning")
        self._model.save_pretrained(folder, save_embedding_layers=False)
        (folder / CHECKPOINT).unlink(missing_ok=True)
        return first

    def test_loss(self, examples: Sequence[Example]) -> float:
        """The mean loss for each token of the replies."""
        self._model.eval()
        with torch.no_grad():
            return self._loss(
                sorted(self._encode(examples), key=lambda example: len(example.ids)), learn=False
            )

    def _encode(self, examples: Sequence[Example]) -> list[_Encoded]:
        encoded = []
        for example in examples:
            reply = self._tokenizer(example.reply, add_special_tokens=False, split_special_tokens=True)[
                "input_ids"
            ]
            reply.append(self._tokenizer.eos_token_id)
            encoded.append(_Encoded(prompt_ids(self._tokenizer, example.prompt) + reply, len(reply)))
        return [example for example in encoded if len(example.ids) <= self._window]

    def _schedule(self, encoded: list[_Encoded]) -> list[list[_Encoded]]:
        """Every epoch's batches. A batch holds examples of like length, so that little is padding."""
        chance, size, batches = random.Random(self._seed), self._tuning.batch_size, []
        for _ in range(self._tuning.epochs):
            ordered = sorted(encoded, key=lambda example: len(example.ids) * chance.uniform(1, 1.1))
            groups = [ordered[at : at + size] for at in range(0, len(ordered), size)]
            batches += chance.sample(groups, len(groups))
        return batches

    def _loss(self, batch: list[_Encoded], learn: bool) -> float:
        tokens = sum(example.reply_length for example in batch)
        while True:
            self._model.zero_grad()
            try:
                parts = (batch[at : at + self.at_once] for at in range(0, len(batch), self.at_once))
                return sum(self._pass(part, tokens, learn) for part in parts)
            except torch.OutOfMemoryError:
                if self.at_once == 1:
                    raise ModelError(
                        "The GPU has too little memory for even one example. Choose a smaller model."
                    ) from None
                self.at_once //= 2

    def _pass(self, part: list[_Encoded], tokens: int, learn: bool) -> float:
        """The replies end together, so only the last positions need logits."""
        device, longest = self._model.device, max(example.reply_length for example in part)
        ids, mask = left_padded([example.ids for example in part], self._tokenizer.pad_token_id, device)
        targets, _ = left_padded([example.ids[-example.reply_length :] for example in part], _IGNORED, device)
        dtype: Any = best_dtype(device.type)
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
            output = self._model(
                ids, attention_mask=mask, position_ids=positions, use_cache=False, logits_to_keep=longest + 1
            )
        scored = targets != _IGNORED
        loss = (
            torch.nn.functional.cross_entropy(
                output.logits[:, :-1][scored].float(), targets[scored], reduction="sum"
            )
            / tokens
        )
        if learn:
            loss.backward()
        return float(loss.detach())
