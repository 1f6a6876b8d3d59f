"""The query operation of the SPARQL 1.1 Protocol, over any Oxigraph store."""

from collections.abc import Callable, Mapping
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import Response

from kgrag.server.description import describe_service
from kgrag.server.pool import QueryPool
from kgrag.server.refusal import Refusal
from kgrag.sparql.checks import READ_ONLY
from kgrag.sparql.engine import Source

_FORM, _QUERY = "application/x-www-form-urlencoded", "application/sparql-query"


class Endpoint:
    """`current` gives the store to answer from, and the triples in each of its graphs."""

    def __init__(self, current: Callable[[], tuple[Source, Mapping[str, int]]], pool: QueryPool) -> None:
        self._current, self._pool = current, pool

    async def respond(self, request: Request) -> Response:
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
            media_type, body = await self._pool.run(source, query)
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
