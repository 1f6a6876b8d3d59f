"""The query operation of the SPARQL 1.1 Protocol, over any Oxigraph store."""

import re
from collections.abc import Callable, Mapping
from hashlib import blake2b
from typing import Any, cast
from urllib.parse import parse_qs

from cachetools import LRUCache
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kgrag.errors import KgragError
from kgrag.server.description import describe_service
from kgrag.server.pool import QueryPool
from kgrag.server.refusal import Refusal, refused
from kgrag.sparql.checks import READ_ONLY
from kgrag.sparql.engine import StoreSource

CACHED_BYTES = 64_000_000
_ENTRY_BYTES = 2_000
_UNREPEATABLE = re.compile(r"(?i)(?:rand|now|uuid)\s*[(#]")
_FORM, _QUERY = "application/x-www-form-urlencoded", "application/sparql-query"


class Endpoint:
    """ASGI middleware that answers /sparql itself, since a framework's layers take longer than a small query.

    `current` gives the store to answer from, and the triples in each of its graphs.
    """

    def __init__(
        self, app: ASGIApp, current: Callable[[], tuple[StoreSource, Mapping[str, int]]], pool: QueryPool
    ) -> None:
        self._app, self._current, self._pool = app, current, pool
        self._results = LRUCache(CACHED_BYTES, lambda result: len(result[1]) + _ENTRY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] not in ("/sparql", "/sparql/"):
            return await self._app(scope, receive, send)
        try:
            response = await self._respond(Request(scope, receive))
        except KgragError as error:
            response = refused(error, {"Allow": "GET, POST"})
        except ClientDisconnect:
            return None
        await response(scope, receive, send)
        return None

    async def _answer(self, source: StoreSource, query: dict[str, Any]) -> tuple[str, bytes]:
        """A version never changes, so neither do a query's results, unless it asks for chance or the time."""
        key = source.store, source.stamp, blake2b(repr(query).encode()).digest()
        if (result := self._results.get(key)) is None:
            result = await self._pool.run(source, query)
            if len(result[1]) < CACHED_BYTES // 16 and not _UNREPEATABLE.search(query["query"]):
                self._results[key] = result
        return cast(tuple[str, bytes], result)

    async def _respond(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD", "POST"):
            raise Refusal(405, "Send a query with GET or POST.")
        try:
            fields = await _fields(request)
        except UnicodeError:
            raise Refusal(400, "A SPARQL request must be in UTF-8.") from None
        (source, sizes), accept = self._current(), ", ".join(request.headers.getlist("accept"))
        if "update" in fields:
            raise Refusal(403, READ_ONLY)
        if not fields and request.method != "POST":
            media_type, body = describe_service(str(request.url), sizes, accept)
        elif len(fields.get("query", ())) != 1:
            raise Refusal(400, "A request needs exactly one query.")
        else:
            query = {
                "query": fields["query"][0],
                "accept": accept,
                "default_graphs": fields.get("default-graph-uri", ()),
                "named_graphs": fields.get("named-graph-uri", ()),
            }
            media_type, body = await self._answer(source, query)
        return Response(body, media_type=media_type, headers={"Vary": "Accept"})


async def _fields(request: Request) -> dict[str, list[str]]:
    encoded = request.scope["query_string"].decode()
    if request.method != "POST":
        return parse_qs(encoded, errors="strict")
    kind, _, parameters = request.headers.get("content-type", "").lower().partition(";")
    kind = kind.strip()
    if kind == "application/sparql-update":
        raise Refusal(403, READ_ONLY)
    if kind not in (_FORM, _QUERY):
        raise Refusal(415, f"Send a query with the Content-Type {_QUERY} or {_FORM}.")
    if "charset" in parameters and "utf8" not in parameters.replace("-", ""):
        raise UnicodeError
    body = (await request.body()).decode()
    fields = parse_qs(f"{encoded}&{body}" if kind == _FORM else encoded, errors="strict")
    if kind == _QUERY:
        fields.setdefault("query", []).append(body)
    return fields
