"""Puts the server together, and runs it."""

import logging
import socket
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from kgrag.api import Graph
from kgrag.errors import GraphError, InputError, KgragError
from kgrag.server.guard import Guard
from kgrag.server.openapi import without_hidden_fields
from kgrag.server.pool import QueryPool
from kgrag.server.protocol import Endpoint
from kgrag.server.refusal import as_json, refused
from kgrag.server.routes import api_routes
from kgrag.settings import Serving
from kgrag.sparql.engine import StoreSource

PAGE = Path(__file__).with_name("page")


class _Current:
    """The graph's newest version. If that cannot be opened, the one before goes on answering."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._complaint = graph, ""

    def __call__(self) -> Graph:
        try:
            self._graph = self._graph.latest()
        except GraphError as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                logging.getLogger("kgrag").warning("Still serving the version before. %s", error)
        return self._graph


def serve(graph: Graph, serving: Serving | None = None, ready: Callable[[str], None] | None = None) -> None:
    """Serve until interrupted. `ready` is given the URL once requests can be sent."""
    serving = serving or Serving()
    app, is_v6 = graph_app(graph, serving), ":" in serving.host
    try:
        family = socket.AF_INET6 if is_v6 else socket.AF_INET
        listener = socket.create_server((serving.host, serving.port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {serving.host}:{serving.port}: {error.strerror}. Check --host and --port."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        largest = graph.info().by_category[0].name
        graph.without_model.extract(largest, category=largest)  # so that no request waits for imports
        if ready:
            ready(f"http://{f'[{serving.host}]' if is_v6 else serving.host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=3,
        )
        uvicorn.Server(config).run([listener])


def graph_app(graph: Graph, serving: Serving) -> FastAPI:
    """The whole server, as an ASGI application."""
    current = _Current(graph)
    app = endpoint_app(lambda: ((newest := current()).source, newest.triples), serving)
    app.include_router(api_routes(current))
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    @app.get("/health")
    async def health() -> Response:
        """Whether the server answers, and from which version of the graph."""
        return as_json({"status": "ok", "version": current().version})

    app.openapi_schema = without_hidden_fields(app.openapi())
    return app


def endpoint_app(current: Callable[[], tuple[StoreSource, Mapping[str, int]]], serving: Serving) -> FastAPI:
    """Just /sparql, over any store."""
    pool = QueryPool(serving)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await pool.close()

    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(title="kgrag", version=version("kgrag"), docs_url=None, redoc_url=None, lifespan=lifespan)
    for kind in (KgragError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Endpoint, current=current, pool=pool)
    app.add_middleware(Guard, serving=serving)
    if serving.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=serving.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    return app


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return as_json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        error = InputError(" ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors()))
    return refused(error)
