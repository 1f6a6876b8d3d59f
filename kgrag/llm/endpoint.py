"""A model at any OpenAI-compatible endpoint."""

import asyncio
import os
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import openai
from anyio.from_thread import start_blocking_portal

from kgrag.errors import ModelError, ReplyError
from kgrag.llm.backend import Completion, Prompt
from kgrag.settings import Model
from kgrag.text.length import estimate_tokens

WINDOW = 4096
"""Ollama's default, past which it cuts a prompt without a word."""
ATTEMPTS = 5
FIRST_PAUSE = 0.25
_PASSING_STATUSES = (408, 409, 429)
_SCHEMA_WORDS = ("response_format", "schema", "grammar")
_UNPORTABLE = ("pattern", "minItems", "maxItems")


class Endpoint:
    """Sends prompts side by side, each with its own retries and deadline."""

    def __init__(self, model: Model, base_url: str) -> None:
        self._model, self._base_url, self._key = model, base_url, os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("OPENAI_API_KEY has a line break or an odd character in it. Set it again.")
        self._address = _address(base_url)
        self.identity, self.window = f"{model.name} at {self._address}", model.window or WINDOW
        # Servers differ. Each of these is given up at the first refusal that names it.
        self._limit_name, self._sends_schema, self._sends_temperature = "max_tokens", True, True
        self._has_connected = self._has_answered = False

    def count_tokens(self, text: str) -> float:
        return estimate_tokens(text)

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, Completion | ReplyError]]:
        # The client's own timeout restarts with every byte, so a deadline needs a task that can be cancelled.
        client = openai.AsyncOpenAI(
            base_url=self._base_url, api_key=self._key or "none", max_retries=0, timeout=None
        )
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            slots, fatal = asyncio.Semaphore(self._model.concurrency), list[ModelError]()
            futures = {
                portal.start_task_soon(self._answer, client, p, slots, fatal): at
                for at, p in enumerate(prompts)
            }
            try:
                for future in as_completed(futures):
                    if isinstance(outcome := future.result(), ModelError):
                        raise outcome
                    yield futures[future], outcome
            finally:
                for future in futures:
                    future.cancel()

    async def _answer(
        self, client: openai.AsyncOpenAI, prompt: Prompt, slots: asyncio.Semaphore, fatal: list[ModelError]
    ) -> Completion | ReplyError | ModelError:
        async with slots:
            if fatal:
                return fatal[0]
            try:
                async with asyncio.timeout(self._model.timeout):
                    return await self._retrying(client, prompt, time.monotonic() + self._model.timeout)
            except TimeoutError:
                return ReplyError(
                    f"{self._address} gave no reply in {self._model.timeout:g} s. Raise --timeout."
                )
            except ReplyError as error:
                return error
            except ModelError as error:
                fatal.append(error)
                return error

    async def _retrying(self, client: openai.AsyncOpenAI, prompt: Prompt, deadline: float) -> Completion:
        attempt = 0
        while True:
            request, asked_pause = self._request(prompt), None
            try:
                response = await client.chat.completions.create(**request)
                self._has_connected = self._has_answered = True
                return _completion(response)
            except openai.APIStatusError as error:
                self._has_connected = True
                if self._adapts_to(error, request):
                    continue
                cause, asked_pause = self._passing_cause(error), _retry_after(error)
            except openai.APIConnectionError as error:
                cause = self._redacted(f"the connection failed ({error.__cause__ or error})")
                if attempt and not self._has_connected:
                    raise ModelError(
                        f"Cannot reach {self._address}: {cause}. Is the server running?"
                    ) from None
            except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
                cause = "its reply is not a chat completion"
            attempt += 1
            pause = asked_pause or FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(1, 1.5)
            if attempt == ATTEMPTS or time.monotonic() + pause > deadline:
                waiting = f" It asks for a wait of {asked_pause:.0f} s." if asked_pause else ""
                raise ReplyError(f"{self._address} failed on attempt {attempt}: {cause}.{waiting}")
            await asyncio.sleep(pause)

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        request: dict[str, Any] = {
            "model": self._model.name,
            "messages": [{"role": "user", "content": prompt.text}],
        }
        request[self._limit_name] = prompt.max_tokens
        if self._sends_temperature:
            request["temperature"] = 0
        if prompt.schema and self._sends_schema:
            schema = {"name": "answer", "schema": _portable(prompt.schema), "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return request

    def _adapts_to(self, error: openai.APIStatusError, request: dict[str, Any]) -> bool:
        """Whether the server refused a parameter that the request can do without."""
        if error.status_code not in (400, 422):
            return False
        if "max_tokens" in request and "max_completion_tokens" in error.message:
            self._limit_name = "max_completion_tokens"
        elif "response_format" in request and any(word in error.message for word in _SCHEMA_WORDS):
            self._sends_schema = False
        elif "temperature" in request and "temperature" in error.message:
            self._sends_temperature = False
        else:
            return False
        return True

    def _passing_cause(self, error: openai.APIStatusError) -> str:
        """The cause of a failure that is worth a retry. Any other is raised."""
        status = error.status_code
        # Once a prompt has passed, a 403 is a filter's verdict on one row. A 401 may quote part of the key.
        if status == 401 or (status == 403 and not self._has_answered):
            raise ModelError(
                f"{self._address} refused the key (HTTP {status}). Check OPENAI_API_KEY."
            ) from None
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        cause = f"HTTP {status}: {' '.join(self._redacted(str(said)).split())[:200]}"
        if status in (402, 404, 405) or error.code == "insufficient_quota":
            raise ModelError(
                f'{self._address} cannot run "{self._model.name}" ({cause}). Check --model and --base-url.'
            ) from None
        if status < 500 and status not in _PASSING_STATUSES:
            raise ReplyError(f"{self._address} refused the prompt ({cause}).") from None
        return cause

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _address(base_url: str) -> str:
    """The URL without any password or query, which may hold a key."""
    with suppress(ValueError):
        url = urlsplit(base_url)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
    raise ModelError("The base URL is not valid. It looks like http://localhost:11434/v1.")


def _portable(schema: Any) -> Any:
    """A schema's shape without its bounds, which some servers refuse and others mistranslate."""
    if not isinstance(schema, dict):
        return schema
    return {name: _portable(part) for name, part in schema.items() if name not in _UNPORTABLE}


def _completion(response: Any) -> Completion:
    choice, usage = response.choices[0], response.usage
    text = (choice.message.content or "").encode(errors="replace").decode()
    tokens = [int(getattr(usage, name, None) or 0) for name in ("prompt_tokens", "completion_tokens")]
    return Completion(text, choice.finish_reason == "length", *tokens)


def _retry_after(error: openai.APIStatusError) -> float | None:
    """The header gives either seconds or a date."""
    header = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        seconds = (
            float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
        )
        return max(seconds, 0)
    return None
