"""The state of a tuning run, in one safetensors file that is replaced atomically."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kgrag.errors import ModelError

CHECKPOINT = "checkpoint.tensors"
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def save_checkpoint(folder: Path, step: int, optimizer: Any) -> None:
    tensors = {}
    for number, parameter in enumerate(optimizer.param_groups[0]["params"]):
        tensors[f"{number}.value"] = parameter.detach()
        tensors |= {f"{number}.{name}": optimizer.state[parameter][name] for name in _MOMENTS}
    draft = folder / f"{CHECKPOINT}.new"
    save_file(tensors, draft, metadata={"step": str(step)})
    draft.replace(folder / CHECKPOINT)


def restore_checkpoint(folder: Path, optimizer: Any) -> int:
    """Put the weights and the optimizer back as they were, and give the number of steps done."""
    if not (folder / CHECKPOINT).exists():
        return 0
    try:
        with safe_open(folder / CHECKPOINT, framework="pt") as file:
            state = optimizer.state_dict()
            for number, parameter in enumerate(optimizer.param_groups[0]["params"]):
                parameter.data.copy_(file.get_tensor(f"{number}.value"))
                state["state"][number] = {name: file.get_tensor(f"{number}.{name}") for name in _MOMENTS}
            optimizer.load_state_dict(state)
            return int(file.metadata()["step"])
    except SafetensorError as error:
        raise ModelError(f"{folder / CHECKPOINT} is damaged ({error}). Delete it to start again.") from error
