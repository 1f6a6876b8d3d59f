"""Loads a Hugging Face model, or a LoRA adapter over one. No code that comes with a model is run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from kgrag.errors import ModelError

ADAPTER_CONFIG = "adapter_config.json"


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def best_dtype(device: str) -> Any:
    """bfloat16 where the hardware has it. Emulated, it is several times slower than float32."""
    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return (
        torch.bfloat16 if device == "mps" and torch.backends.mps.is_macos_or_newer(14, 0) else torch.float32
    )


def load_weights(name: str) -> tuple[Any, Any]:
    """The model, on the best device, and its tokenizer."""
    device = best_device()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"trust_remote_code": False}
    try:
        is_adapter = (Path(name) / ADAPTER_CONFIG).is_file()
        base = _base_of(name) if is_adapter else name
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, **options)
        model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=best_dtype(device), **options)
        if is_adapter:
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, name, torch_device="cpu").merge_and_unload()
        model = model.to(device)
    except Exception as error:  # each of the hub, the file formats and the device has its own kinds
        cause = str(error).strip().partition("\n")[0][:300]
        raise ModelError(
            f'Cannot load the model "{name}": {cause} For a model at an endpoint, give --base-url.'
        ) from error
    if not tokenizer.chat_template:
        raise ModelError(f'"{name}" has no chat template. Choose an instruction model.')
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return model.eval(), tokenizer


def window_of(model: Any) -> int:
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", 2048))


def prompt_ids(tokenizer: Any, text: str) -> list[int]:
    """A user's turn and the opening of the model's. Text that spells a control token stays text."""
    for token in tokenizer.added_tokens_decoder.values():
        if token.special and token.content in text:
            text = text.replace(token.content, " ".join(token.content))
    turn = [{"role": "user", "content": text}]
    chat = tokenizer.apply_chat_template(
        turn, add_generation_prompt=True, tokenize=False, enable_thinking=False
    )
    return list(tokenizer(chat, add_special_tokens=False)["input_ids"])


def left_padded(rows: Sequence[list[int]], pad: int, device: Any) -> tuple[Any, Any]:
    """Rows of tokens that end together, and the mask of those that are no padding."""
    width = max(map(len, rows))
    tokens = torch.tensor([[pad] * (width - len(row)) + row for row in rows], device=device)
    return tokens, torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)


def _base_of(adapter: str) -> str:
    from peft import PeftConfig

    return str(PeftConfig.from_pretrained(adapter).base_model_name_or_path)
