"""How a long job tells its caller what it is doing."""

import logging

from kgrag.errors import BadRow


class Observer:
    """Hears of a job's progress. This one logs the skipped rows. Subclass it to show more."""

    def begin(self, step: str, total: int | None) -> None:
        """A step has started, with this many units of work if that is known."""

    def advance(self, step: str, units: int = 1) -> None:
        """Some of a step's work is done. Any thread may call this."""

    def note(self, message: str) -> None:
        """Something that the user may want to check, such as what a file was read as."""
        logging.getLogger("kgrag").info("%s", message)

    def warn(self, message: str) -> None:
        logging.getLogger("kgrag").warning("%s", message)

    def skip(self, row: BadRow) -> None:
        """A row is left out."""
        self.warn(f"Skipped {row}")
