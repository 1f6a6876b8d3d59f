"""What is found out about a query before it runs."""

import re
import secrets
from itertools import accumulate

from pyoxigraph import Store

from kgrag.errors import InputError
from kgrag.ontology.iris import PREFIXES

LONGEST_QUERY = 200_000
DEEPEST_NESTING = 50
MOST_OPERATORS = 1_000
"""Oxigraph recurses over a chain of operators or patterns, and a few thousand overflow its stack."""
READ_ONLY = (
    "The graph is read-only, so SPARQL updates are refused. To change it, write the edit in a Turtle file "
    "and run: kgrag ontology apply GRAPH FILE"
)

_INERT = re.compile(
    r"""
      "{3} (?:\\.|[^\\])*? "{3} | '{3} (?:\\.|[^\\])*? '{3}      # long strings
    | " (?:\\.|[^"\\\n])*+ "? | ' (?:\\.|[^'\\\n])*+ '?          # strings
    | < [^<>"{}|^`\\\s(]{0,2000}+ >                              # IRIs
    | \\. | \# [^\n\r]*                                          # escapes in names, and comments
    """,
    re.VERBOSE | re.DOTALL,
)
_OPERATOR = re.compile(r"[-+*/|&!{;,]|\.(?!\d)|(?i:\b(?:bind|filter|values)\b)")
_UPDATE = re.compile(
    r"(?i)\s*+(?:(?:base|prefix\s*[^\s:]*:)\s*+)*+(?:insert|delete|load|clear|drop|create|add|move|copy|with)\b"
)


def check(query: str, base_iri: str) -> None:
    """Refuse a query that would write, reach another machine or overflow the parser."""
    if len(query) > LONGEST_QUERY:
        raise InputError(f"The query has more than {LONGEST_QUERY:,} characters.")
    syntax = _INERT.sub(" ", query)
    depths = accumulate(1 if mark in "({[" else -1 for mark in re.findall(r"[][(){}]", syntax))
    if max(depths, default=0) > DEEPEST_NESTING:
        raise InputError(f"The query nests brackets more than {DEEPEST_NESTING} deep.")
    if len(_OPERATOR.findall(syntax)) > MOST_OPERATORS:
        raise InputError(
            f"The query has more than {MOST_OPERATORS:,} patterns and operators. Put long lists in VALUES."
        )
    if _UPDATE.match(syntax):
        raise InputError(READ_ONLY)
    # Oxigraph answers SERVICE with a real request, and nothing turns that off.
    if "service" in query.lower() and not _parses_without(query, "service", base_iri):
        raise InputError("The SPARQL query is not valid, or uses SERVICE, which kgrag never runs.")


def names_its_dataset(query: str, base_iri: str) -> bool:
    """Whether a query that passed `check` has a FROM clause."""
    return "from" in query.lower() and not _parses_without(query, "from", base_iri)


def _parses_without(query: str, keyword: str, base_iri: str) -> bool:
    """Only Oxigraph's parser can tell a keyword from the same letters in a literal, IRI or name.

    So the word is misspelt throughout, and a query that still parses did not use it as a keyword.
    The misspelling is random, or the query could declare it as a prefix.
    """
    misspelt = re.sub(f"(?i)({keyword[:2]})({keyword[2:]})", rf"\1q{secrets.token_hex(8)}\2", query)
    try:
        Store().query(misspelt, base_iri=base_iri, prefixes=PREFIXES)
    except SyntaxError:
        return False
    except RuntimeError:  # it parsed, and calls a function that only the graph's own engine has
        pass
    return True
