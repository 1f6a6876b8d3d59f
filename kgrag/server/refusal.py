"""How the server says no: a status, and JSON with the cause."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from kgrag.errors import InputError, KgragError, ModelError, ReplyError
from kgrag.sparql.formats import NotAcceptable

_STATUSES = ((NotAcceptable, 406), (InputError, 400), (ModelError, 503), (ReplyError, 502))


class Refusal(KgragError):
    """A failure with a status of its own."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def status_of(error: Exception) -> int:
    if isinstance(error, Refusal):
        return error.status
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def as_json(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Just as `--json` prints it."""
    return Response(json.dumps(value), status, headers, "application/json")


def refused(error: Exception, headers: Mapping[str, str] | None = None) -> Response:
    return as_json({"error": str(error)}, status_of(error), headers)
