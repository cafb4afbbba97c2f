"""Where maps differ from plain DOT: a number with an exponent needs no quotes, and nothing may be given twice."""

import re
from collections import Counter
from itertools import islice

from quaysim.kernel.errors import ModelError

_DEEPEST = 100
_MOST_JOINED = 1_000
_STRING = r'"(?:[^"\\]|\\.)*+"|<(?:[^<>]|<[^<>]*+>)*+>'
_COMMENT = r"//[^\n]*+|\#[^\n]*+|/\*.*?\*/"
# Runs of items with one or two different keys and quoted values, which most maps consist of, are skipped in one step.
_HARMLESS = r'(?:[^"<\[/\#{}]++|\[(?P<key>\w++)="[^"\\]*+"(?:,\ ?(?!(?P=key)=)\w++="[^"\\]*+")?\](?![ \t]*+\[)){1,200}'
_PIECE = re.compile(
    rf"{_HARMLESS}|{_STRING}|(?P<comment>{_COMMENT})|(?P<brace>[{{}}])"
    rf'|(?P<lists>(?:\[(?:{_STRING}|{_COMMENT}|[^"\]])*+\][ \t]*+)++)|(?P<unclosed>["\[])',
    re.DOTALL,
)
_ASSIGNMENT = re.compile(rf"{_COMMENT}|({_STRING}|\b\w++)\s*+=\s*+({_STRING}|[\w.+-]++)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?[\d.]+(?:[eE][+-]?\d+)?")
# Graphviz copies all the earlier pieces of "a" + "b" for each one.
_JOIN = re.compile(r'"\s*+\+\s*+"')
_PLACED_NODE = re.compile(r'^[ \t]*+"?(\w++)"?[ \t]*+\[p="([^"]*+)"', re.MULTILINE)


def plain_dot(text: str) -> str:
    """`text` as Graphviz can read it, line for line. What Graphviz would drop in silence is refused."""
    depth = 0
    is_closed = False

    def error(position: int, problem: str) -> ModelError:
        line = text.count("\n", 0, position) + 1
        return ModelError(f"Line {line} {problem}.")

    def rewrite(piece: re.Match[str]) -> str:
        nonlocal depth, is_closed
        if is_closed and not piece["comment"] and piece[0].strip("; \t\r\n"):
            raise error(piece.end() - len(piece[0].lstrip()), "comes after the brace that closes the graph")
        if piece["unclosed"]:
            raise error(piece.start(), "opens a quote or a bracket that is never closed")
        if piece["brace"]:
            depth += 1 if piece[0] == "{" else -1
            is_closed = depth == 0
            if depth > _DEEPEST:
                raise error(piece.start(), f"is nested more than {_DEEPEST} braces deep")
        if not piece["lists"]:
            return piece[0]
        keys = [key.strip('"') for key, _ in _ASSIGNMENT.findall(piece[0]) if key]
        if len(set(keys)) < len(keys):
            raise error(piece.start(), f"repeats the key {Counter(keys).most_common(1)[0][0]!r}")
        return _ASSIGNMENT.sub(_with_number_quoted, piece[0])

    if too_many := next(islice(_JOIN.finditer(text), _MOST_JOINED, None), None):
        raise error(too_many.start(), f"joins texts with + after {_MOST_JOINED:,} others have. Write each in one piece")
    places: dict[str, str] = {}
    for node in _PLACED_NODE.finditer(text):
        if places.setdefault(node[1], node[2]) != node[2]:
            raise error(node.start(), f"gives node {node[1]!r} a second position")
    return _PIECE.sub(rewrite, text)


def _with_number_quoted(assignment: re.Match[str]) -> str:
    value = assignment[2]
    if value and _NUMBER.fullmatch(value):
        return f'{assignment[0].removesuffix(value)}"{value}"'
    return assignment[0]
