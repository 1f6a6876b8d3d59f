"""Tunes a model for one task: from the inventory or a labelled file to an adapter folder."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrag.answering.tasks import DEFAULT_CONTEXT
from kgrag.answers import Record
from kgrag.api import paths
from kgrag.datasets.cases import read_cases
from kgrag.datasets.dataset import TEST_SHARE, Dataset
from kgrag.errors import InputError, unknown_name
from kgrag.llm.adapter import NOTE, AdapterNote
from kgrag.llm.backend import require_local_extra
from kgrag.progress import Observer
from kgrag.settings import CPU_MODEL, GPU_MODEL, TASKS, Columns, Prompting, Settings, StrPath, Tuning
from kgrag.tuning.example import Example
from kgrag.tuning.writer import ExampleWriter


@dataclass(frozen=True, kw_only=True)
class Tuned(Record):
    """What a tuning run did. The losses are on the held-out examples."""

    folder: str
    task: str
    context: list[str]
    examples: int
    test_examples: int
    model: str | None = None
    loss_before: float | None = None
    loss_after: float | None = None
    resumed_at_step: int | None = None


def tune(
    sources: StrPath | Iterable[StrPath],
    path: StrPath,
    *,
    task: str = "extract",
    model: str | None = None,
    context: Sequence[str] | None = None,
    labelled: StrPath | None = None,
    search_log: StrPath | None = None,
    tuning: Tuning = Tuning(),  # noqa: B008
    export: bool = False,
    seed: int = 0,
    columns: Columns = Columns(),
    observer: Observer | None = None,
) -> Tuned:
    """Train a LoRA adapter in the folder `path`, which then works as a model.

    `sources` is a graph or files of listings. The examples come from them, or from a `labelled` file, and
    a fifth are held out. The same call goes on from the last checkpoint. With `export`, nothing is trained:
    the folder gets train.jsonl and test.jsonl for a hosted tuning service.
    """
    if task not in TASKS:
        raise unknown_name("Tuning", "task", task, TASKS)
    observer, folder, chosen = observer or Observer(), Path(path), Prompting(context).context
    kinds = DEFAULT_CONTEXT[task] if chosen is None else chosen
    _check_folder(folder, export)
    base = None if export else model or _default_model()
    everything = Dataset.read(
        paths(sources), Path(search_log) if search_log else None, Settings(seed=seed), columns, observer
    )
    cases = (
        read_cases(task, Path(labelled), columns.encoding, observer.skip)
        if labelled
        else everything.cases(task)
    )
    if not cases:
        options = "--search-log or --labelled" if task == "rewrite" else "--labelled"
        raise InputError(f"There is nothing to learn the {task} task from. Give {options}.")
    held = [case for case in cases if everything.lot(case.origin) < TEST_SHARE]
    training = everything.without({case.origin for case in held})
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        writer = ExampleWriter(
            training, training.build(Path(scratch, "training.kg"), observer), Path(scratch), observer
        )
        taught = writer.choose(
            [case for case in cases if everything.lot(case.origin) >= TEST_SHARE], tuning.examples
        )
        examples = writer.for_training(task, taught, kinds)
        tests = writer.for_testing(task, writer.choose(held, ceil(tuning.examples / 4)), kinds)
    result = Tuned(
        folder=str(folder), task=task, context=list(kinds), examples=len(examples), test_examples=len(tests)
    )
    if base is None:
        _export(folder, {"train": examples, "test": tests})
        return result
    return train_adapter(replace(result, model=base), examples, tests, tuning, seed, observer)


def train_adapter(
    plan: Tuned, examples: list[Example], tests: list[Example], tuning: Tuning, seed: int, observer: Observer
) -> Tuned:
    """Fill `plan.folder`. A run that was stopped goes on, and one that is done is not repeated."""
    from kgrag.tuning.lora import Trainer

    if not examples:
        raise InputError(f"There are too few cases of the {plan.task} task to learn from.")
    folder = Path(plan.folder)
    recipe = [plan.model, seed, asdict(tuning), [asdict(example) for example in examples]]
    note = AdapterNote(plan.task, plan.context, sha256(json.dumps(recipe).encode()).hexdigest())
    earlier = AdapterNote.read(folder)
    if earlier and earlier.recipe != note.recipe:
        raise InputError(
            f"{folder} holds an adapter from other examples or settings. Choose another folder, or delete it."
        )
    if earlier and earlier.is_done:
        return replace(plan, loss_before=earlier.loss_before, loss_after=earlier.loss_after)
    trainer = Trainer(str(plan.model), tuning, seed)
    folder.mkdir(parents=True, exist_ok=True)
    note.write(folder)
    before = round(trainer.test_loss(tests), 4) if tests else None
    first_step = trainer.train(examples, folder, observer)
    after = round(trainer.test_loss(tests), 4) if tests else None
    replace(note, is_done=True, loss_before=before, loss_after=after).write(folder)
    return replace(plan, loss_before=before, loss_after=after, resumed_at_step=first_step or None)


def _default_model() -> str:
    require_local_extra()
    from kgrag.llm.weights import best_device

    return GPU_MODEL if best_device() == "cuda" else CPU_MODEL


def _check_folder(folder: Path, export: bool) -> None:
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_free and (export or not (folder / NOTE).exists()):
        raise InputError(f"{folder} already exists, so it was left alone. Choose another folder.")
    if not export:
        require_local_extra()


def _export(folder: Path, parts: dict[str, list[Example]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, examples in parts.items():
        lines = (json.dumps(example.as_chat()) + "\n" for example in examples)
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
