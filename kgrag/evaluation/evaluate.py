"""Builds a graph from part of an inventory, and measures its answers on the rest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrag import api
from kgrag.datasets.cases import Case, read_cases, title_cases
from kgrag.datasets.dataset import Dataset
from kgrag.errors import unknown_name
from kgrag.evaluation.baselines import BASELINES, Baselines
from kgrag.evaluation.diagnostics import by_aspect, by_confidence, worst_mistakes
from kgrag.evaluation.exam import Exam
from kgrag.evaluation.models import FourSettings
from kgrag.evaluation.results import Evaluation, TaskResult
from kgrag.inventory.listings import DEFAULT_CATEGORY, Listing
from kgrag.llm.backend import require_local_extra
from kgrag.progress import Observer
from kgrag.settings import TASKS, Columns, Model, Prompting, Settings, StrPath, Tuning, require_at_least
from kgrag.tuning.writer import ExampleWriter

CASES_WITH_A_MODEL = 150
FEW_CASES = 30
GRAPH_ONLY = "kgrag, graph only"
_LACKING = {
    "extract": "there are no test listings",
    "title": "there are no test titles of more than five words",
    "rewrite": "it needs a search log",
}


def evaluate(
    sources: StrPath | Iterable[StrPath],
    *,
    tests: Mapping[str, StrPath] | None = None,
    search_log: StrPath | None = None,
    tasks: Sequence[str] = TASKS,
    limit: int | None = None,
    model: str | Model | None = None,
    context: Sequence[str] | None = None,
    tuning: Tuning | None = Tuning(),  # noqa: B008
    settings: Settings = Settings(),  # noqa: B008
    work: StrPath | None = None,
    columns: Columns = Columns(),
    observer: Observer | None = None,
) -> Evaluation:
    """Measure kgrag on files of listings, or on the listings of a graph.

    A fifth of the titles are held out, unless `tests` gives a labelled file for any task. With a `model`,
    the paper's four settings are measured too, on 150 cases a task unless `limit` is set; `tuning=None`
    leaves out the tuned ones. `work` is a folder that keeps adapters and replies for a run that resumes.
    """
    observer, model = observer or Observer(), Model(model) if isinstance(model, str) else model
    context = Prompting(context).context
    require_at_least(1, limit=limit)
    for task in {*tasks, *(tests or ())}.difference(TASKS):
        raise unknown_name("An evaluation", "task", task, TASKS)
    if model and model.endpoint:
        tuning = None
    elif model:
        require_local_extra()
    everything = Dataset.read(
        api.paths(sources), Path(search_log) if search_log else None, settings, columns, observer
    )
    labelled = {
        task: read_cases(task, Path(path), columns.encoding, observer.skip)
        for task, path in (tests or {}).items()
    }
    training, cases = _part(everything, labelled)
    limit = limit or (CASES_WITH_A_MODEL if model else None)
    exams = [Exam(task, training.draw(cases[task], limit), observer) for task in dict.fromkeys(tasks)]

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder, graph = Path(work or scratch), training.build(Path(scratch, "training.kg"), observer)
        evaluation = _graph_results(exams, graph, len(training.listings))
        if model is None:
            return evaluation
        four = FourSettings(
            model, graph, ExampleWriter(training, graph, Path(scratch), observer), tuning, folder
        )
        for exam, result in zip(exams, evaluation.tasks, strict=True):
            if exam.cases:
                result.rows.extend(four.rows(exam, context))
        return replace(evaluation, model_calls=four.calls)


def _part(everything: Dataset, labelled: dict[str, list[Case]]) -> tuple[Dataset, dict[str, list[Case]]]:
    """What to build from, and each task's cases. No test title is ever in the graph."""
    if not labelled:
        training, held = everything.split()
        return training, {task: held.cases(task) for task in TASKS}
    listings = [
        Listing(c.request.text, c.expected, c.request.category or DEFAULT_CATEGORY)
        for c in labelled.get("extract", [])
    ]
    cases = {"extract": [], "title": title_cases(listings), "rewrite": [], **labelled}
    if "rewrite" not in labelled:
        cases["rewrite"] = everything.split()[1].cases("rewrite")
    return everything.without({case.origin for group in cases.values() for case in group}), cases


def _graph_results(exams: list[Exam], path: Path, listings: int) -> Evaluation:
    graph, baselines = api.open(path), Baselines(path)
    evaluation = Evaluation(listings=listings, tasks=[])
    for exam in exams:
        task, cases = exam.task, exam.cases
        if not cases:
            evaluation.tasks.append(TaskResult(task=task, cases=0, note=f"not measured: {_LACKING[task]}"))
            continue
        list(graph.stream(task, [cases[0].row]))  # so that loading is not timed
        row, answers = exam.sit(GRAPH_ONLY, graph)
        rivals = [
            exam.sit_baseline(name, baselines.answerer(baseline))
            for name, baseline in BASELINES[task].items()
        ]
        result = TaskResult(
            task=task,
            cases=len(cases),
            rows=[*(rival for rival, _ in rivals), row],
            mistakes=worst_mistakes(task, cases, answers),
            note="too few to go by" if len(cases) < FEW_CASES else None,
        )
        evaluation.tasks.append(result)
        if task == "extract":
            found = [exam.scored_part(answer) for answer in answers]
            aspects = by_aspect(cases, found, {rival.system: answers for rival, answers in rivals})
            curve, calibration = by_confidence(cases, answers)
            evaluation = replace(evaluation, aspects=aspects, curve=curve, calibration=calibration)
    return evaluation
