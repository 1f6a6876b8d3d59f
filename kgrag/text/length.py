"""How many of a language model's tokens a text takes, estimated without its tokenizer."""

BYTES_A_TOKEN = 3.5


def estimate_tokens(text: str) -> float:
    """Errs on the high side. A digit is often a token by itself."""
    return (len(text.encode()) + 1) / BYTES_A_TOKEN + 0.7 * sum(map(str.isdigit, text))
