"""The commands that measure answers and tune a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kgrag
from kgrag.cli.options import (
    AsJson,
    ColumnOptions,
    ContextKinds,
    GraphOptions,
    ModelOptions,
    NoContext,
    SearchLog,
    Seed,
    context_kinds,
)
from kgrag.cli.output import plain, progress, show, show_json, table, tell
from kgrag.errors import InputError
from kgrag.settings import CPU_MODEL, GPU_MODEL, TASKS, Settings, Tuning

Sources = Annotated[
    list[Path], Argument(metavar="SOURCE...", help="A graph, or files of listings.", show_default=False)
]
_TUNING = "Tuning"


@dataclass(frozen=True)
class TuningOptions:
    examples: Annotated[int, Option(help="The most examples to learn from.", rich_help_panel=_TUNING)] = (
        Tuning.examples
    )
    epochs: Annotated[int, Option(help="Passes over the examples.", rich_help_panel=_TUNING)] = Tuning.epochs
    step_size: Annotated[int, Option(help="Examples in one step.", rich_help_panel=_TUNING)] = (
        Tuning.batch_size
    )
    learning_rate: Annotated[
        float | None, Option(help="By default it suits the model's size.", rich_help_panel=_TUNING)
    ] = None
    rank: Annotated[int, Option(help="The rank of the adapter.", rich_help_panel=_TUNING)] = Tuning.rank

    def chosen(self) -> Tuning:
        return Tuning(self.examples, self.epochs, self.step_size, self.learning_rate, self.rank)


def eval_(
    sources: Sources,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Listings to test on, in place of a split.")
    ] = None,
    test_titles: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of query and title to test on.")
    ] = None,
    test_rewrites: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of query and target to test on.")
    ] = None,
    search_log: SearchLog = None,
    task: Annotated[
        list[str] | None, Option(help=f"Measure only this: {', '.join(TASKS)}. Repeat it for several.")
    ] = None,
    limit: Annotated[
        int | None, Option(help="The most cases a task. With a model the default is 150.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an HTML report with plots and mistakes.")
    ] = None,
    context: ContextKinds = None,
    no_tuning: Annotated[
        bool, Option("--no-tuning", help="Leave out the tuned settings.", rich_help_panel=_TUNING)
    ] = False,
    work: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Keep the adapters here, so that a stopped run resumes.",
            rich_help_panel=_TUNING,
        ),
    ] = None,
    json: AsJson = False,
    *,
    settings: GraphOptions,
    model: ModelOptions,
    tuning: TuningOptions,
    columns: ColumnOptions,
) -> None:
    """Measure the answers on held-out listings, beside simple baselines and the paper's four settings.

    Example: kgrag eval listings.csv --report report.html
    """
    from kgrag.evaluation.report import report_html
    from kgrag.evaluation.tables import tables

    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError(f"The report {report} must be an .html file in a folder that exists.")
    tests = {name: path for name, path in zip(TASKS, (test, test_titles, test_rewrites), strict=True) if path}
    with progress() as observer:
        evaluation = kgrag.evaluate(
            sources,
            tests=tests,
            search_log=search_log,
            tasks=task or TASKS,
            limit=limit,
            model=model.chosen(),
            context=context or None,
            tuning=None if no_tuning else tuning.chosen(),
            settings=Settings(**vars(settings)),
            work=work,
            columns=columns.chosen(),
            observer=observer,
        )
    if json:
        show_json(evaluation.to_dict())
    else:
        show(f"The graph has {evaluation.listings:,} listings. Figures are percentages, with 95% intervals.")
        for section in tables(evaluation):
            show(
                "",
                plain(section.heading, "bold"),
                *([table(section.headers, section.rows)] if section.rows else []),
            )
    if evaluation.model_calls is not None:
        tell(f"Model calls: {evaluation.model_calls:,}.", "dim")
    if report:
        report.write_text(report_html(evaluation), encoding="utf-8")
        tell(f"Wrote {report}.")


def tune(
    sources: Sources,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="The adapter's folder.", show_default=False)
    ],
    task: Annotated[str, Option(help=f"One of {', '.join(TASKS)}.")] = "extract",
    model: Annotated[
        str | None,
        Option(metavar="NAME", help=f"By default {GPU_MODEL} on a CUDA GPU, and else {CPU_MODEL}."),
    ] = None,
    labelled: Annotated[
        Path | None, Option(metavar="FILE", help="Learn from these cases, not from the inventory's.")
    ] = None,
    search_log: SearchLog = None,
    context: ContextKinds = None,
    no_context: NoContext = False,
    export: Annotated[
        bool, Option("--export", help="Train nothing. Write chat JSON Lines for a hosted tuning service.")
    ] = False,
    seed: Seed = 0,
    json: AsJson = False,
    *,
    tuning: TuningOptions,
    columns: ColumnOptions,
) -> None:
    """Train a LoRA adapter for one task. Run the same command again to go on after a stop.

    Example: kgrag tune shop.kg -o adapter --task extract
    """
    with progress() as observer:
        tuned = kgrag.tune(
            sources,
            output,
            task=task,
            model=model,
            context=context_kinds(context, no_context),
            labelled=labelled,
            search_log=search_log,
            tuning=tuning.chosen(),
            export=export,
            seed=seed,
            columns=columns.chosen(),
            observer=observer,
        )
    if json:
        show_json(tuned.to_dict())
    elif export:
        show(f"Wrote {tuned.examples:,} training and {tuned.test_examples:,} test examples to {output}.")
    else:
        show(f"Tuned {tuned.model} on {tuned.examples:,} examples.")
        if tuned.test_examples:
            show(f"The loss on held-out examples went from {tuned.loss_before} to {tuned.loss_after}.")
        show(f"Use it with: kgrag {task} GRAPH TEXT --model {output}")
