"""The printing of a graph as assignments and loops, for C and for Python."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, ClassVar

from .graph import Loop, Node, count_uses, group_by_loop, sort_nodes

_MAX_DEPTH = 6  # of one statement's expression
_LEAVES = ("const", "input", "table", "function", "index", "state", "result")
INDENT = "    "
ARITHMETIC_TEMPLATES = {
    "add": "({0} + {1})",
    "sub": "({0} - {1})",
    "mul": "({0} * {1})",
    "div": "({0} / {1})",
    "neg": "(- {0})",
    "square": "({0} * {0})",
    "lt": "({0} < {1})",
    "le": "({0} <= {1})",
    "eq": "({0} == {1})",
    "lookup": "{0}[{1}]",
    **{name: name + "({0})" for name in ("exp", "log", "log1p", "sqrt", "cos")},
    "pow": "pow({0}, {1})",
}


class StatementPrinter:
    """Prints a node inline if it is used once, and otherwise assigns it to a variable.

    A subclass gives a language's syntax. After construction, `lines` are the statements, `results`
    the roots' expressions, and `tables` the constant tables and functions by variable name.
    """

    #: By operation. The fields are the arguments, and `size` is the length of a table.
    templates: ClassVar[Mapping[str, str]]
    loop_end: ClassVar[Sequence[str]] = ()

    def __init__(self, roots: Sequence[Node]) -> None:
        self.nodes = sort_nodes(roots)
        self.tables: dict[str, Any] = {}
        self._bodies = group_by_loop(self.nodes)
        self._assigned = self._find_assigned_nodes(roots)
        self._texts: dict[Node, str] = {}
        self._names = (f"v{number}" for number in count())
        self.lines = list(self._print_block(None))
        self.results = [self._texts[root] for root in roots]

    def format_number(self, number: float) -> str:
        raise NotImplementedError

    def format_input(self, index: int) -> str:
        raise NotImplementedError

    def format_definition(self, name: str, node: Node, text: str) -> str:
        """Define the variable `name` for `node`. For an array, `text` lists its elements."""
        raise NotImplementedError

    def format_assignment(self, name: str, text: str) -> str:
        raise NotImplementedError

    def format_loop_start(self, step_count: int) -> str:
        """Open a loop over the variable ``i``."""
        raise NotImplementedError

    def _find_assigned_nodes(self, roots: Sequence[Node]) -> set[Node]:
        assigned = {node for node, uses in count_uses(self.nodes, roots).items() if uses > 1}
        depths: dict[Node, int] = {}
        for node in self.nodes:
            if node.op == "loop" and len(updates := Loop.from_node(node).updates) > 1:
                assigned.update(updates)  # all are computed before any state changes
            template, depth = self.templates.get(node.op, ""), 0
            for position, arg in enumerate(node.args):
                is_repeated = template.count(f"{{{position}}}") > 1
                if is_repeated or arg.index is not node.index or arg.op == "array":
                    assigned.add(arg)
                elif arg not in assigned:
                    depth = max(depth, depths[arg])
            depths[node] = depth + 1
            if depth >= _MAX_DEPTH:
                assigned.add(node)
        return assigned

    def _format_leaf(self, node: Node) -> str:
        if node.op == "const":
            return self.format_number(node.data)
        if node.op == "input":
            return self.format_input(node.data)
        if node.op in ("table", "function"):
            self.tables[name := f"{node.op}{len(self.tables)}"] = node.data
            return name
        if node.op == "result":
            return self._texts[Loop.from_node(node.args[0]).states[node.data]]
        return "i" if node.op == "index" else self._texts[node]

    def _print_block(self, index: Node | None) -> Iterator[str]:
        for node in self._bodies[index]:
            if node.op in _LEAVES:
                self._texts[node] = self._format_leaf(node)
                continue
            if node.op == "loop":
                yield from self._print_loop(Loop.from_node(node))
                continue
            args = [self._texts[arg] for arg in node.args]
            if node.op == "array":
                text = ", ".join(args)
            else:
                size = len(node.args[0].data) if node.op == "search" else 0
                text = self.templates[node.op].format(*args, size=size)
            self._texts[node] = next(self._names) if node in self._assigned else text
            if node in self._assigned:
                yield self.format_definition(self._texts[node], node, text)

    def _print_loop(self, loop: Loop) -> Iterator[str]:
        texts = self._texts
        for state, initial in zip(loop.states, loop.initial, strict=True):
            texts[state] = next(self._names)
            yield self.format_definition(texts[state], state, texts[initial])
        yield self.format_loop_start(loop.step_count)
        body = list(self._print_block(loop.counter))
        pairs = zip(loop.states, loop.updates, strict=True)
        body += [self.format_assignment(texts[state], texts[update]) for state, update in pairs]
        yield from (INDENT + line for line in body)
        yield from self.loop_end
