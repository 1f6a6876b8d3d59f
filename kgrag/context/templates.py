"""Loads Jinja templates from the user's folders and from kgrag's own. They run in Jinja's sandbox."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kgrag.errors import TemplateError
from kgrag.resources import resource


class Templates:
    """Folders of templates, of which the first that has a file wins."""

    def __init__(self, user_folders: Sequence[Path] = ()) -> None:
        for folder in user_folders:
            if not any(folder.glob("*.jinja")) and not any(folder.glob("prompts/*.jinja")):
                raise TemplateError(
                    f"{folder} is not a folder with .jinja files in it, or in its prompts/ folder."
                )
        self.folders = [*user_folders, resource("templates")]
        self._environment = ImmutableSandboxedEnvironment(
            loader=jinja2.FileSystemLoader(self.folders, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters["series"] = series

    def render(self, name: str, **values: Any) -> str:
        with blamed_on(name):
            return self._environment.get_template(name).render(values).strip()

    def compile(self, path: Path) -> jinja2.Template:
        with blamed_on(str(path)):
            return self._environment.from_string(path.read_text(encoding="utf-8-sig"))

    def exports(self, path: Path) -> dict[str, Any]:
        """The macros and variables that one file defines."""
        template = self.compile(path)
        with blamed_on(str(path)):
            module = template.module
        return {name: value for name, value in vars(module).items() if not name.startswith("_")}


@contextmanager
def blamed_on(template: str) -> Iterator[None]:
    """A template is the user's code, so whatever goes wrong in it is reported as its fault."""
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        raise TemplateError(f"{error.filename or template}:{error.lineno}: {error.message}") from error
    except Exception as error:
        raise TemplateError(f"The template {template} failed: {error}") from error


def series(items: Sequence[object]) -> str:
    """Items as a person lists them: "Samsung, Google and LG"."""
    *rest, last = map(str, items)
    return f"{', '.join(rest)} and {last}" if rest else last
