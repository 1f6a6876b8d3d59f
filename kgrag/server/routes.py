"""The JSON API. A body holds inputs, and the query string holds the options of the command line."""

import asyncio
import json
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from kgrag.answering.browsing import Page
from kgrag.answers import Context, Extraction, Failure, Info, Reply, Rewrites, Title
from kgrag.api import Graph
from kgrag.errors import InputError
from kgrag.server.desk import Desk, Job
from kgrag.server.openapi import documented
from kgrag.server.refusal import Refusal, as_json
from kgrag.settings import CONTEXT_TOKENS, MAX_TITLE_LENGTH, REWRITES
from kgrag.sparql.examples import Example, examples

LARGEST_BATCH = 1_000
Count = Annotated[int, Query(le=100)]
Size = Annotated[int | None, Query(le=1_000)]


def api_routes(current: Callable[[], Graph]) -> APIRouter:
    routes, quick, slow = APIRouter(prefix="/api"), Desk(), Desk()

    async def respond(task: str, body: Any, **options: Any) -> Response:
        graph, inputs = current(), body if isinstance(body, list) else [body]
        desk = slow if graph.model and task != "context" else quick
        answers = await desk.answers(Job(graph, task, tuple(options.items())), inputs)
        if isinstance(body, list):
            return as_json([answer.to_dict() for answer in answers])
        return as_json(answers[0].to_dict(), 400 if isinstance(answers[0], Failure) else 200)

    @routes.post("/extract", **documented(Extraction, "title"))
    async def extract(request: Request, min_confidence: float = 0) -> Response:
        """The item specifics that a title states or implies."""
        return await respond("extract", await _body(request), min_confidence=min_confidence)

    @routes.post("/title", **documented(Title, "query"))
    async def title(
        request: Request, max_length: int = MAX_TITLE_LENGTH, strict: bool = False, count: Count = 1
    ) -> Response:
        """A draft of a listing's title, from a seller's few words."""
        return await respond("title", await _body(request), max_length=max_length, strict=strict, count=count)

    @routes.post("/rewrite", **documented(Rewrites, "query"))
    async def rewrite(request: Request, count: Count = REWRITES) -> Response:
        """Searches like a shopper's that have stock."""
        return await respond("rewrite", await _body(request), count=count)

    @routes.post("/context", **documented(Context, "title"))
    async def context(
        request: Request,
        neighbours: Size = None,
        similar: Size = None,
        tokens: Annotated[int, Query(le=100_000)] = CONTEXT_TOKENS,
    ) -> Response:
        """What the graph has to say about a text, for your own prompt."""
        body = await _body(request)
        return await respond("context", body, neighbours=neighbours, similar=similar, tokens=tokens)

    @routes.post("/ask", **documented(Reply, "title", "task"))
    async def ask(request: Request, task: str | None = None) -> Response:
        """Any task in plain words, answered by the server's model. Give `task` here or in each input."""
        return await respond("ask", await _body(request), instruction=task)

    @routes.get("/preview")
    async def preview(text: str, category: str | None = None) -> Response:
        """Every task on one text, with the prompts. It never calls the model."""
        graph, row = current().without_model, {"query": text, "category": category}
        shown = ("show_prompt", True)
        tasks = {"context": (), "extract": (shown,), "title": (shown, ("count", 3)), "rewrite": (shown,)}
        answers = await asyncio.gather(*(quick.answers(Job(graph, *job), [row]) for job in tasks.items()))
        return as_json({task: answer.to_dict() for task, (answer,) in zip(tasks, answers, strict=True)})

    @routes.get("/browse", response_model=Page)
    def browse(iri: str | None = None, containing: str = "") -> Response:
        """The categories, or the page of one category, aspect or value."""
        return as_json(current().browse(iri, containing).to_dict())

    @routes.get("/info", response_model=Info)
    def info() -> Response:
        """What the graph holds, and how it was built."""
        return as_json(current().info().to_dict())

    @routes.get("/examples", response_model=list[Example])
    def example_queries() -> Response:
        """The explained SPARQL queries."""
        return as_json([example.to_dict() for example in examples()])

    return routes


async def _body(request: Request) -> Any:
    try:
        body = json.loads(await request.body(), parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f'The body is not JSON ({error}). Send one such as {{"title": "..."}}.') from error
    if not isinstance(body, dict | list):
        raise InputError('The body must be an object such as {"title": "..."}, or a list of them.')
    if isinstance(body, list) and len(body) > LARGEST_BATCH:
        raise Refusal(413, f"The list has more than {LARGEST_BATCH:,} inputs. Send it in parts.")
    return body
