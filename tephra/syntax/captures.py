"""What a language's query finds in one tree. `languages/base.py` lists the captures."""

from itertools import chain
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from tephra.syntax.error_locations import without_space
from tephra.syntax.trees import Parsed

_PARTS = ("name", "owner", "implements")


class Definition(NamedTuple):
    kind: str
    # With its wrappers, such as `export`.
    node: Node
    parts: dict[str, Node]


class Captures:
    def __init__(self, parsed: Parsed, depth: int | None = None) -> None:
        # By where they start.
        self.comments: dict[int, Node] = {}
        self.attributes: dict[int, Node] = {}
        # Comments and attributes together, by where they end.
        self.leads: dict[int, Node] = {}
        # By the row of their first text.
        self.tails: dict[int, Node] = {}
        self.heredocs: dict[int, Node] = {}
        self.several: set[Node] = set()
        wrappers = parsed.language.wrappers
        found: dict[object, Definition] = {}
        cursor = QueryCursor(parsed.language.query)
        if depth is not None:
            cursor.set_max_start_depth(depth)
        matches = chain.from_iterable(map(cursor.matches, parsed.language.documents(parsed.root)))
        # A later entry replaces an earlier one, so the patterns that count go last.
        for _, captures in sorted(matches, key=lambda match: (-match[0], len(match[1]))):
            parts = {part: nodes[0] for part, nodes in captures.items()}
            (kind,) = parts.keys() - _PARTS
            node = parts[kind]
            if kind == "comment":
                self.comments[node.start_byte] = node
                # A Python decorator and its trailing comment end at one offset. The decorator wins.
                self.leads.setdefault(without_space(parsed.source, node.end_byte), node)
            elif kind == "attribute":
                self.attributes[node.start_byte] = node
                self.leads[without_space(parsed.source, node.end_byte)] = node
            elif kind in ("tail", "heredoc"):
                below = parsed.source[node.start_byte] in b"\r\n"
                by_row = self.tails if kind == "tail" else self.heredocs
                by_row[node.start_point[0] + below] = node
            else:
                while wrappers and (parent := node.parent) and parent.type in wrappers:
                    node = parent
                if kind == "several":
                    self.several.add(node)
                else:
                    found[parts.get("name", node)] = Definition(kind, node, parts)
        # Outer ones first.
        self.definitions: list[Definition] = []
        opaque_until = 0
        for one in sorted(found.values(), key=lambda d: (d.node.start_byte, -d.node.end_byte)):
            if one.kind == "opaque":
                opaque_until = max(opaque_until, one.node.end_byte)
            elif one.node.start_byte >= opaque_until:
                self.definitions.append(one)
