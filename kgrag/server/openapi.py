"""What the OpenAPI document says of the tasks' bodies, which the tasks check themselves."""

from dataclasses import fields
from typing import Any

from kgrag import answers

_TEXT = {"type": "string"}
_TEXTS = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_OPTIONAL = {
    "category": _TEXT | {"description": "By default it is found from the text."},
    "aspect": _TEXTS | {"description": "What a rewrite replaces."},
    "known": {"type": "object", "additionalProperties": _TEXTS, "description": "Aspects already given."},
}


def documented(answer: Any, text: str, *more: str) -> dict[str, Any]:
    """A route's arguments, for a task that takes one input or a list, and answers in kind."""
    row = {
        "type": "object",
        "required": [text],
        "properties": dict.fromkeys([text, *more], _TEXT) | _OPTIONAL,
    }
    content = {"application/json": {"schema": {"anyOf": [row, {"type": "array", "items": row}]}}}
    return {
        "response_model": answer | list[answer | answers.Failure],
        "responses": {"4XX": {"model": answers.Failure}},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def without_hidden_fields(document: dict[str, Any]) -> dict[str, Any]:
    """The document, less the fields that `to_dict` leaves out."""
    for name, schema in document["components"]["schemas"].items():
        for field in fields(getattr(answers, name, answers.Record)):
            if not field.repr:
                schema["properties"].pop(field.name, None)
    return document
