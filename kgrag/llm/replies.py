"""The form of each task's reply: its schema, how to write it for tuning, and how to read it.

Some servers ignore a schema, so reading accepts the usual near misses and trusts nothing.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kgrag.errors import InputError, ReplyError
from kgrag.inventory.listings import LONGEST_TEXT, as_aspects
from kgrag.llm.backend import Completion
from kgrag.text.keys import tidy

MOST_PAIRS = 12
Content = TypeVar("Content")


@dataclass(frozen=True)
class Form(Generic[Content]):
    """A JSON object with one field."""

    field: str
    field_schema: dict[str, Any]
    max_tokens: int
    parse: Callable[[Any], Content]

    @property
    def schema(self) -> dict[str, Any]:
        properties = {self.field: self.field_schema}
        return {
            "type": "object",
            "properties": properties,
            "required": [self.field],
            "additionalProperties": False,
        }

    def write(self, value: Any) -> str:
        return json.dumps({self.field: value}, ensure_ascii=False)

    def read(self, completion: Completion) -> Content:
        text = completion.text.rpartition("</think>")[2]
        start = min((at for at in (text.find("{"), text.find("[")) if at >= 0), default=0)
        try:
            reply = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode(text, start)[0]
            return self.parse(reply.get(self.field, reply) if isinstance(reply, dict) else reply)
        except (ValueError, TypeError, KeyError, RecursionError, InputError) as error:
            fault = "was cut short" if completion.is_cut else "is not the JSON that was asked for"
            raise ReplyError(f"The model's reply {fault}: {tidy(text)[:80]}") from error


def aspects_form() -> Form[dict[str, list[str]]]:
    # "Name: value" takes half the tokens of an object, and strict schemas allow no free keys.
    pair = {"type": "string", "pattern": "^[^:]{1,40}: .{1,60}$"}
    return Form("aspects", {"type": "array", "items": pair, "maxItems": MOST_PAIRS}, 300, _aspects)


def title_form(max_length: int) -> Form[str]:
    return Form("title", _line(max_length), max_length + 10, _text)


def rewrites_form(count: int, query_length: int) -> Form[list[str]]:
    longest = query_length + 40
    schema = {"type": "array", "items": _line(longest), "minItems": count, "maxItems": count}
    return Form("rewrites", schema, count * (longest // 2 + 3) + 10, _texts)


def pairs_of(aspects: Mapping[str, Sequence[str]]) -> list[str]:
    """Aspects as the schema wants them. What it has no room for is left out."""
    pairs = [(name, value) for name, values in aspects.items() for value in values]
    return [
        f"{name}: {value}"
        for name, value in pairs
        if len(name) <= 40 and ":" not in name and len(value) <= 60
    ][:MOST_PAIRS]


def _line(longest: int) -> dict[str, Any]:
    """A small model would start with "./", as strings in the JSON that it has read do."""
    return {"type": "string", "pattern": f"^[^ ./].{{0,{longest - 1}}}$"}


def _aspects(reply: Any) -> dict[str, list[str]]:
    if not isinstance(reply, dict | list):
        raise TypeError(reply)
    pairs = reply if isinstance(reply, dict) else [_pair(entry) for entry in reply]
    return {tidy(name): list(dict.fromkeys(map(_text, values))) for name, values in as_aspects(pairs).items()}


def _pair(entry: Any) -> tuple[Any, Any]:
    if isinstance(entry, dict):
        return entry.get("name") or entry["aspect"], entry["value"]
    name, _, value = _text(entry).partition(":")
    return name, value


def _text(reply: Any) -> str:
    if not isinstance(reply, str):
        raise TypeError(reply)
    return tidy(reply.encode(errors="replace").decode())[:LONGEST_TEXT]


def _texts(reply: Any) -> list[str]:
    if not isinstance(reply, list):
        raise TypeError(reply)
    return [text for text in dict.fromkeys(map(_text, reply)) if text]
