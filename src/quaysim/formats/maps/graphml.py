"""GraphML maps, such as OSMnx writes."""

import io
import warnings
from xml.etree.ElementTree import ParseError
from xml.parsers import expat

from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.drafts import GraphDraft, Scales
from quaysim.roads.graphs.exchange import draft_from_networkx

_NUMBER_TYPES = {"int": int, "long": int, "float": float, "double": float}


def parse(content: bytes, scales: Scales) -> GraphDraft:
    import networkx

    _Checker().check(content)
    try:
        with warnings.catch_warnings():
            # NetworkX warns of keys with no type, which are text.
            warnings.simplefilter("ignore", UserWarning)
            source = networkx.read_graphml(io.BytesIO(content), force_multigraph=True)
    except (networkx.NetworkXError, ParseError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(f"This cannot be read as GraphML: {error}.") from None
    return draft_from_networkx(source, scales)


class _Checker:
    """Refuses, with its line, what NetworkX would expand, pass over in silence, or refuse without a place."""

    def __init__(self) -> None:
        self._parser = expat.ParserCreate()
        self._types: dict[str | None, str] = {}
        self._nodes: set[str | None] = set()
        self._edges: set[tuple[str | None, ...]] = set()
        self._first_mentions: dict[str | None, int] = {}
        self._has_graph = False
        self._type = "string"
        self._text: list[str] = []

    def check(self, content: bytes) -> None:
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = self._text.append
        self._parser.EndElementHandler = self._end
        try:
            self._parser.Parse(content, True)
        except ModelError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise self._error(f"is not well-formed XML ({error})") from None
        for node, line in self._first_mentions.items():
            if node not in self._nodes:
                raise ModelError(f"Line {line} has an edge at node {node!r}, which the file does not have.")

    def _refuse_doctype(self, *_: object) -> None:
        raise self._error("has a DOCTYPE, which could define entities. GraphML needs none, so remove it")

    def _start(self, tag: str, values: dict[str, str]) -> None:
        self._text.clear()
        name = values.get("id")
        match tag.rpartition(":")[2]:
            case "key":
                self._types[name] = values.get("attr.type", "string")
            case "data":
                if values.get("key") not in self._types:
                    raise self._error(f"has data for the key {values.get('key')!r}, which is not declared")
                self._type = self._types[values.get("key")]
            case "graph":
                if self._has_graph:
                    raise self._error("begins a second graph. A map is one graph")
                self._has_graph = True
            case "node":
                if name is None or name in self._nodes:
                    raise self._error("has a node with no id" if name is None else f"repeats node {name!r}")
                self._nodes.add(name)
            case "edge":
                start, end = values.get("source"), values.get("target")
                if name is not None and (start, end, name) in self._edges:
                    raise self._error(f"repeats the id {name!r} of an edge from {start!r} to {end!r}")
                self._edges.add((start, end, name))
                for node in (start, end):
                    self._first_mentions.setdefault(node, self._parser.CurrentLineNumber)

    def _end(self, tag: str) -> None:
        if tag.endswith("data") and self._text and self._type in _NUMBER_TYPES:
            text = "".join(self._text)
            try:
                _NUMBER_TYPES[self._type](text)
            except ValueError:
                raise self._error(f"has {text!r} where its key calls for a number of type {self._type}") from None

    def _error(self, problem: str) -> ModelError:
        return ModelError(f"Line {self._parser.CurrentLineNumber} {problem}.")
