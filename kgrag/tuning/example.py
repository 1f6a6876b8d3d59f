"""A prompt, with the reply that a model should learn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    prompt: str
    reply: str

    def as_chat(self) -> dict[str, list[dict[str, str]]]:
        """The form that hosted tuning services take."""
        return {
            "messages": [
                {"role": "user", "content": self.prompt},
                {"role": "assistant", "content": self.reply},
            ]
        }
