"""Holds a local model's reply to a JSON schema, by masking the tokens that would break it."""

from collections.abc import Sequence
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import numpy as np
import torch

# The spacing of json.dumps, which is what models know best. Free spacing lets a weak one ramble.
_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Constraints:
    """Makes the matchers for one model."""

    def __init__(self, tokenizer: Any, vocabulary_size: int) -> None:
        self._size = vocabulary_size
        self._tokenizer = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(vocabulary_size, len(tokenizer))
        )

    def matcher(self, schema: dict[str, Any]) -> llguidance.LLMatcher:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, overrides=_SPACING)
        return llguidance.LLMatcher(self._tokenizer, grammar, log_level=0)

    def mask(self, logits: Any, matchers: Sequence[llguidance.LLMatcher | None]) -> Any:
        """The logits of a batch, less the tokens that each row's matcher forbids."""
        bits = llguidance.numpy.allocate_token_bitmask(len(matchers), self._tokenizer.vocab_size)
        for row, matcher in enumerate(matchers):
            if matcher:
                llguidance.numpy.fill_next_token_bitmask(matcher, bits, row)
        allowed = np.unpackbits(bits.view(np.uint8), axis=1, bitorder="little")[:, : self._size].view(bool)
        return logits.masked_fill(~torch.from_numpy(allowed).to(logits.device), -torch.inf)
