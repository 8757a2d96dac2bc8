"""The expression graph that every code generator prints.

A node is a number or a condition, computed from one row. The operations are:

==================================  ==============================================================
const, input                        `data` is the number, or the index of the input field
add sub mul div neg abs square      Arithmetic. A divisor is never 0.
min max                             Of two numbers
exp pow log log1p sqrt cos          Arguments are in the domain; exp and pow may overflow to inf.
lt le eq isnan and or not           Conditions
select                              (condition, if true, if false). Both branches are safe to run.
table, array                        A sequence of constants in `data`, or of its arguments
lookup                              (table or array, index)
search                              (ascending table, x): the number of entries that are <= x
function, call                      Only in Python: a function in `data`; (function, array)
index, state, loop, result          A loop over `index` that updates states. Loops do not nest.
==================================  ==============================================================

NaN is a missing input or an undefined output, and reaches only `isnan` and `select`. So the graph
means the same where NaN is NULL. It holds no names: printers get those from `Program`.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "abs": np.absolute,
    "square": np.square,
    "min": np.minimum,
    "max": np.maximum,
    "exp": np.exp,
    "pow": np.power,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "cos": np.cos,
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "isnan": np.isnan,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
}
CONDITIONS = frozenset(["lt", "le", "eq", "isnan", "and", "or", "not"])
#: For each operation, the operand that leaves the other one unchanged.
_IDENTITIES = {
    "add": 0,
    "sub": 0,
    "mul": 1,
    "div": 1,
    "pow": 1,
    "and": 1,
    "or": 0,
    "min": math.inf,
    "max": -math.inf,
}
_ABSORBING = {"mul": 0, "and": 0, "or": 1}
_COMMUTATIVE = frozenset(["add", "mul", "min", "max", "and", "or"])


class Node:
    """An immutable operation. `index` is the loop index that it depends on, if any."""

    __slots__ = ("args", "data", "index", "op")

    def __init__(self, op: str, args: tuple["Node", ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.index: Node | None = self if op == "index" else None
        if op != "loop":
            for arg in args:
                self.index = self.index or arg.index


class Loop(NamedTuple):
    """The parts of a "loop" node. Each step replaces all `states` by their `updates` at once."""

    counter: Node
    states: tuple[Node, ...]
    initial: tuple[Node, ...]
    updates: tuple[Node, ...]

    @classmethod
    def from_node(cls, node: Node) -> "Loop":
        index, *parts = node.args
        return cls(index, tuple(parts[0::3]), tuple(parts[1::3]), tuple(parts[2::3]))

    def to_node(self) -> Node:
        triples = zip(self.states, self.initial, self.updates, strict=True)
        return Node("loop", (self.counter, *(part for triple in triples for part in triple)))

    @property
    def step_count(self) -> int:
        return self.counter.data[0]


def create_constant(number: Any) -> Node:
    return Node("const", (), float(number))


def create_node(op: str, *args: Node) -> Node:
    """Return `op` applied to `args`, with constants folded and identities removed."""
    first, last = args[0], args[-1]
    if op == "select" and first.op == "const":
        return args[1] if first.data else last
    if op == "select" and args[1].op == last.op == "const" and args[1].data == last.data:
        return last
    if op == "lookup" and last.op == "const":
        index = int(last.data)
        return first.args[index] if first.op == "array" else create_constant(first.data[index])
    if op == "search" and last.op == "const":
        return create_constant(np.searchsorted(first.data, last.data, "right"))
    if op in UFUNCS and first.op == last.op == "const":
        with np.errstate(all="ignore"):
            return create_constant(UFUNCS[op](*(arg.data for arg in args)))
    if op in _COMMUTATIVE and first.op == "const":
        first, last = last, first
    if op in _IDENTITIES and last.op == "const":
        if last.data == _IDENTITIES[op]:
            return first
        if last.data == _ABSORBING.get(op):
            return last
        if op == "pow" and last.data == 2:
            return Node("square", (first,))
    return Node("square", (first,)) if op == "mul" and first is last else Node(op, args)


def sort_nodes(roots: Sequence[Node]) -> list[Node]:
    """Return the nodes that `roots` depend on, each after its arguments."""
    ordered: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(roots)]
    while stack:  # without recursion, since a sum over the rules can be thousands of levels deep
        node, is_expanded = stack.pop()
        if is_expanded or not node.args:
            ordered[node] = None
        elif node not in ordered:
            stack.append((node, True))
            stack += [(arg, False) for arg in reversed(node.args) if arg not in ordered]
    return list(ordered)


def merge_duplicates(roots: Sequence[Node]) -> list[Node]:
    """Return `roots` in a graph that has each common subexpression once."""
    by_key: dict[tuple[Any, ...], Node] = {}
    merged: dict[Node, Node] = {}
    for node in sort_nodes(roots):
        key = node.op, tuple([merged[arg] for arg in node.args]), node.data
        merged[node] = by_key.get(key) or by_key.setdefault(key, Node(*key))
    return [merged[root] for root in roots]


def count_uses(nodes: Iterable[Node], roots: Iterable[Node]) -> Counter[Node]:
    return Counter([*roots, *(arg for node in nodes for arg in node.args)])


def group_by_loop(nodes: Iterable[Node]) -> dict[Node | None, list[Node]]:
    """Return the nodes of each loop's body by its index, and those outside loops under None."""
    bodies: dict[Node | None, list[Node]] = {None: []}
    for node in nodes:
        bodies.setdefault(node.index, []).append(node)
    return bodies


def count_operations(roots: Sequence[Node]) -> int:
    """Return how many operations one row takes, counting every step of a loop."""
    return sum(node.index.data[0] if node.index else 1 for node in sort_nodes(roots) if node.args)


def unroll_loops(roots: Sequence[Node]) -> list[Node]:
    """Return `roots` in an equivalent graph without loops."""
    bodies = group_by_loop(sort_nodes(roots))
    copies: dict[Node, Node] = {}

    def copy_node(node: Node) -> Node:
        if node.op == "result":
            return copies[node.args[0]].args[node.data]
        return create_node(node.op, *(copies[arg] for arg in node.args)) if node.args else node

    def run_loop(loop: Loop) -> Node:
        body = [node for node in bodies[loop.counter] if node.op not in ("index", "state")]
        states = [copies[node] for node in loop.initial]
        for step in range(loop.step_count):
            copies.update(zip(loop.states, states, strict=True))
            copies[loop.counter] = create_constant(step)
            for node in body:
                copies[node] = copy_node(node)
            states = [copies[node] for node in loop.updates]
        return Node("array", tuple(states))

    for node in bodies[None]:
        copies[node] = run_loop(Loop.from_node(node)) if node.op == "loop" else copy_node(node)
    return merge_duplicates([copies[root] for root in roots])
