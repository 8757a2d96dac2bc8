"""The TypeScript types that scripts/generate_protocol.py derives from the Python annotations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

import pytest

from fuzzywidgets.widgets.shared.widget import Widget, action
from scripts.generate_protocol import OUTPUT_PATH, TypeScriptGenerator, generate_protocol


class OptionalFields(TypedDict, total=False):
    note: str


class TreeNode(OptionalFields):
    kind: Literal["leaf", "branch"]
    bounds: tuple[float, float] | None
    children: NotRequired[list[TreeNode]]


class TreeWidget(Widget):
    @action
    def find_node(self, path: Sequence[int], strict: bool = False) -> TreeNode | None: ...

    def count_nodes(self) -> int: ...


def test_generated_protocol_is_up_to_date():
    committed = OUTPUT_PATH.read_text(encoding="utf-8")
    assert committed == generate_protocol(), "run python scripts/generate_protocol.py"


def test_generator_declares_only_actions_and_the_types_they_use():
    generator = TypeScriptGenerator({})
    generator.declare_actions(TreeWidget)
    assert generator.declarations["TreeWidgetActions"].splitlines() == [
        "export interface TreeWidgetActions extends WidgetActions {",
        "  find_node(args: { path: Array<number>; strict?: boolean }): TreeNode | null;",
        "}",
    ]
    assert generator.declarations["TreeNode"].splitlines()[1:-1] == [
        "  note?: string;",
        '  kind: "leaf" | "branch";',
        "  bounds: [number, number] | null;",
        "  children?: Array<TreeNode>;",
    ]


def test_generator_rejects_unsupported_type():
    with pytest.raises(TypeError, match=r"set\[str\] has no TypeScript equivalent"):
        TypeScriptGenerator({}).translate_type(set[str])


def test_generator_rejects_duplicate_type_name():
    duplicate = type(OptionalFields)("OptionalFields", (), {})
    with pytest.raises(TypeError, match="both named OptionalFields"):
        TypeScriptGenerator({}).translate_type(tuple[OptionalFields, duplicate])
