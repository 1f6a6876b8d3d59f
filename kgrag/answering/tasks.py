"""Each task with its options: how the graph answers it, and what a model adds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from kgrag.answering.category import Category
from kgrag.answers import Answer, Context, Extraction, Reply, Rewrites, Title
from kgrag.context.builder import Size
from kgrag.errors import InputError
from kgrag.llm.backend import Completion
from kgrag.llm.grounding import ground_extraction, raw_extraction
from kgrag.llm.replies import Form, aspects_form, rewrites_form, title_form
from kgrag.settings import MAX_TITLE_LENGTH, REWRITES, require_at_least
from kgrag.tasks.request import Request
from kgrag.tasks.subject import Subject
from kgrag.tasks.widening import widen
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize

Result = TypeVar("Result", bound=Answer)
MOST_ANSWERS = 100
SECONDED = 1.5
"""How much likelier a rewrite becomes when the model gives it too."""
DEFAULT_CONTEXT = {
    "extract": ("candidates",),
    "title": ("candidates",),
    "rewrite": ("candidates",),
    "ask": ("candidates", "neighbours", "similar"),
}


class Task(ABC, Generic[Result]):
    """A task that the graph answers by itself."""

    name: ClassVar[str]
    text_fields: ClassVar[tuple[str, ...]] = ("title", "query")
    draws_on_whole_shop: ClassVar[bool] = False
    result: type[Result]

    @abstractmethod
    def answer(self, category: Category, subject: Subject) -> Result: ...

    def widened(self, answer: Result, wider: Result, category: Category) -> Result:
        """A small category's answer, with what the whole shop's adds."""
        return answer

    def answer_all(self, category: Category, subjects: Sequence[Subject]) -> Iterable[Result | InputError]:
        for subject in subjects:
            try:
                yield self.answer(category, subject)
            except InputError as error:
                yield error


class ModelTask(Task[Result]):
    """A task that a language model can take part in. Its prompt is templates/prompts/<name>.jinja."""

    @abstractmethod
    def form(self, request: Request) -> Form[Any] | None:
        """The reply's form, or None for free text."""

    @abstractmethod
    def raw(self, answer: Result, said: Any) -> Result:
        """The model's answer as it is."""

    @abstractmethod
    def grounded(self, answer: Result, said: Any, category: Category, subject: Subject) -> Result:
        """The graph's answer, with what the model adds that has support."""

    @abstractmethod
    def is_unsure(self, answer: Result) -> bool: ...


@dataclass(frozen=True)
class Extract(ModelTask[Extraction]):
    name = "extract"
    result = Extraction
    draws_on_whole_shop = True

    min_confidence: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(
                f"min-confidence is a chance from 0 to 1, such as 0.9, not {self.min_confidence:g}."
            )

    def answer(self, category: Category, subject: Subject) -> Extraction:
        return next(category.extractor.extract([subject], self.min_confidence))

    def answer_all(self, category: Category, subjects: Sequence[Subject]) -> Iterable[Extraction]:
        return category.extractor.extract(subjects, self.min_confidence)

    def widened(self, answer: Extraction, wider: Extraction, category: Category) -> Extraction:
        return widen(answer, wider, category.evidence)

    def form(self, request: Request) -> Form[Any]:
        return aspects_form()

    def raw(self, answer: Extraction, said: Any) -> Extraction:
        return raw_extraction(answer, said)

    def grounded(self, answer: Extraction, said: Any, category: Category, subject: Subject) -> Extraction:
        return ground_extraction(answer, said, subject, category.evidence, self.min_confidence)

    def is_unsure(self, answer: Extraction) -> bool:
        """Whether there is a close call for a model to tip."""
        return any(fact.is_close_call for fact in answer.facts + answer.runners_up)


@dataclass(frozen=True)
class WriteTitle(ModelTask[Title]):
    name = "title"
    text_fields = ("query",)
    result = Title
    draws_on_whole_shop = True

    max_length: int = MAX_TITLE_LENGTH
    strict: bool = False
    count: int = 1

    def __post_init__(self) -> None:
        require_at_least(1, max_length=self.max_length, count=self.count)

    def answer(self, category: Category, subject: Subject, proposal: str = "") -> Title:
        reading = category.reader.read(tokenize(proposal)) if proposal else None
        return category.title_writer.write(subject, self.max_length, self.strict, self.count, reading)

    def widened(self, answer: Title, wider: Title, category: Category) -> Title:
        return answer if answer.title or category.nodes.rules else replace(wider, category=answer.category)

    def form(self, request: Request) -> Form[Any]:
        return title_form(self.max_length)

    def raw(self, answer: Title, said: Any) -> Title:
        return Title(input=answer.input, category=answer.category, title=said)

    def grounded(self, answer: Title, said: Any, category: Category, subject: Subject) -> Title:
        merged = self.answer(category, subject, said) if answer.title else answer
        kept = set(merged.title.casefold().split())
        return replace(merged, dropped=[word for word in said.split() if word.casefold() not in kept])

    def is_unsure(self, answer: Title) -> bool:
        """Whether half the title or more is guessed."""
        return 2 * sum(len(guess.text) + 1 for guess in answer.guessed) >= len(answer.title)


@dataclass(frozen=True)
class RewriteQuery(ModelTask[Rewrites]):
    name = "rewrite"
    text_fields = ("query",)
    result = Rewrites

    count: int = REWRITES

    def __post_init__(self) -> None:
        require_at_least(1, count=self.count)

    def answer(self, category: Category, subject: Subject) -> Rewrites:
        return category.rewriter.rewrite(subject, min(self.count, MOST_ANSWERS))

    def form(self, request: Request) -> Form[Any]:
        return rewrites_form(self.count, len(request.text))

    def raw(self, answer: Rewrites, said: Any) -> Rewrites:
        return Rewrites(
            input=answer.input, category=answer.category, rewrites=said[: self.count], stock=answer.stock
        )

    def grounded(self, answer: Rewrites, said: Any, category: Category, subject: Subject) -> Rewrites:
        """Of the rewrites that have stock, those that the model also gave move up."""
        named = set(map(key, said))
        stocked = category.rewriter.rewrite(subject, MOST_ANSWERS).details
        details = sorted(
            stocked, key=lambda rewrite: -rewrite.score * (SECONDED if key(rewrite.query) in named else 1)
        )
        del details[self.count :]
        dropped = [query for query in said if all(key(query) != key(rewrite.query) for rewrite in stocked)]
        return replace(
            answer, rewrites=[rewrite.query for rewrite in details], details=details, dropped=dropped
        )

    def is_unsure(self, answer: Rewrites) -> bool:
        """Whether the rewrites leave out much of where shoppers might go."""
        return sum(rewrite.score for rewrite in answer.details) < 0.75


@dataclass(frozen=True)
class GatherContext(Task[Context]):
    name = "context"
    result = Context

    size: Size

    def answer(self, category: Category, subject: Subject) -> Context:
        return category.context(subject, self.size)


@dataclass(frozen=True)
class Ask(ModelTask[Reply]):
    name = "ask"
    result = Reply

    instruction: str | None = None
    """None leaves it to each input's `task`."""

    def __post_init__(self) -> None:
        if self.instruction is not None and not self.instruction.strip():
            raise InputError('The task is empty. Say what to do, as in "Write three selling points".')

    def answer(self, category: Category, subject: Subject) -> Reply:
        if not self.instruction and not subject.request.task:
            raise InputError('The input has no "task". Say what to do, as in "Write three selling points".')
        return Reply(input=subject.request.text, category=category.nodes.category)

    def form(self, request: Request) -> None:
        return None

    def raw(self, answer: Reply, said: Completion) -> Reply:
        note = "The reply reached the limit on its length." if said.is_cut else answer.note
        return replace(answer, answer=said.text.strip(), note=note)

    def grounded(self, answer: Reply, said: Completion, category: Category, subject: Subject) -> Reply:
        """Free text cannot be checked."""
        return self.raw(answer, said)

    def is_unsure(self, answer: Reply) -> bool:
        return True
