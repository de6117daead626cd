"""The statements in cypher/, as the store runs them and as people paste them."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[2]
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"
"""In a wheel it is inside the package; a checkout keeps it one level up."""

_PARAMETER_LINE = re.compile(r"^// :param .*\n", re.MULTILINE)
_NOT_PLAIN = re.compile(r"[^ !#-&(-\[\]-_a-~]")


@cache
def shipped(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def literal(value: Any) -> str:
    r"""A value in Cypher. In text, all that an editor or a terminal could act on is escaped.

    >>> print(literal({"a b": [1, 2e-05, None, True], "c": "it's é"}))
    {`a b`: [1, 2e-05, null, true], c: 'it\'s \u00e9'}
    """
    if isinstance(value, str):
        return f"'{_NOT_PLAIN.sub(_escaped, value)}'"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_key(key)}: {literal(each)}' for key, each in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return "null" if value is None else str(value).lower().replace("e+", "e")


def _escaped(found: re.Match[str]) -> str:
    if found[0] in "'\"":
        return f"\\{found[0]}"  # the server expands \u before it looks for the closing quote
    if found[0] == "\\":
        return "\\\\"
    units = found[0].encode("utf-16-be", "replace").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))


def _key(name: str) -> str:
    """Keys are graphrec's own words, never a user's."""
    return name if name.isidentifier() else f"`{name}`"


def filled(statement: str, parameters: Mapping[str, Any]) -> str:
    """With its parameters written in, so that it runs in one paste.

    >>> filled("// :param {top: 3}\\nRETURN $top", {"top": 10})
    'RETURN 10'
    """
    return re.sub(r"\$(\w+)", lambda found: literal(parameters[found[1]]), _PARAMETER_LINE.sub("", statement))
