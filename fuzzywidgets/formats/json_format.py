"""The native JSON format: versioned, lossless for every system, and free of executable code."""

import base64
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from ..core.array_access import split_storage
from ..core.data.encoding import Encoding
from ..core.inference.quadrature import Grid
from ..core.membership.registry import deserialize_set, serialize_set
from ..core.outputs.calibration import Calibration
from ..core.outputs.output import Output, drop_inapplicable_options
from ..core.rules import MAX_DEPTH, Affine, And, Equals, Is, Not, Or, Otherwise, Points, Rule
from ..core.storage.gaussian_rules import GaussianRules
from ..core.system import FuzzySystem
from ..core.variables import Variable
from .errors import FormatError, quote
from .parsing.tokens import translate_keyword
from .text.writer import get_rule_settings

FORMAT_NAME = "fuzzywidgets"
# Each version only adds keys, node tags and valid values, so one reader opens them all.
FORMAT_VERSION = 3

_OPERATORS = {"and": And, "or": Or, "not": Not, "otherwise": Otherwise}
# The exceptions that constructors raise for JSON of the wrong structure.
_SCHEMA_ERRORS = (TypeError, ValueError, AttributeError, LookupError, RecursionError)
_to_json = json.JSONEncoder(allow_nan=False).encode


class JsonWriter:
    """Serializes systems, and reuses the text of the parts that each shares with the last."""

    def __init__(self) -> None:
        # By `id`. Holding the part keeps its id from being reused.
        self._texts: dict[int, tuple[Any, str]] = {}

    def write_system(self, system: FuzzySystem) -> str:
        """Serialize `system` with one variable or rule per line, to keep diffs small."""
        old_texts, self._texts = self._texts, {}

        def write_part(part: Any, encode: Callable[[Any], Any]) -> str:
            text = old_texts[id(part)][1] if id(part) in old_texts else _to_json(encode(part))
            self._texts[id(part)] = part, text
            return text

        def write_list(parts: Iterable[Any], encode: Callable[[Any], Any]) -> str:
            return "[" + ",".join(f"\n    {write_part(part, encode)}" for part in parts) + "\n  ]"

        header = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "settings": system.settings}
        members = {key: _to_json(value) for key, value in header.items()}
        gaussians, inputs = split_storage(system)
        if inputs:
            members["inputs"] = write_list(inputs, _encode_variable)
        members["outputs"] = write_list(system.outputs.values(), _encode_variable)
        if gaussians is None:
            members["rules"] = write_list(system.rules, _encode_rule)
        else:
            encodings = {name: e.options for name, e in gaussians.encodings.items()}
            parameters = gaussians.parameters | {"encodings": encodings}
            arrays = {key: write_part(value, _encode_array) for key, value in parameters.items()}
            members["gaussians"] = f"{{{_join_members(arrays, ', ')}}}"
        return "{\n  " + _join_members(members, ",\n  ") + "\n}\n"


def write_json(system: FuzzySystem) -> str:
    return JsonWriter().write_system(system)


def _join_members(members: dict[str, str], separator: str) -> str:
    return separator.join(f'"{key}": {text}' for key, text in members.items())


def _encode_array(value: Any) -> Any:
    # Base64 is half the size of decimal digits and much faster to parse.
    if not isinstance(value, np.ndarray):
        return value
    return {"shape": value.shape, "float64": base64.b64encode(value.astype("<f8").data).decode()}


def _encode_affine(function: Affine) -> dict[str, Any]:
    return {"constant": function.constant, "coefficients": function.coefficients}


def _encode_variable(variable: Variable) -> dict[str, Any]:
    data = {field.name: getattr(variable, field.name) for field in fields(variable)}
    if options := data.pop("encoding").options:
        data["encoding"] = options
    if variable.levels:
        del data["range"], data["sets"]
    else:
        del data["levels"]
        data["sets"] = [{"name": name, **serialize_set(s)} for name, s in variable.sets.items()]
    if isinstance(variable, Output):
        functions = variable.functions.items()
        data["grid"] = variable.grid and asdict(variable.grid)
        data["calibration"] = variable.calibration and asdict(variable.calibration)
        data["functions"] = [{"name": name, **_encode_affine(f)} for name, f in functions]
    return data


def _encode_node(node: Any) -> list[Any]:
    if isinstance(node, Is):
        return ["is", node.variable, node.set, *node.hedges]
    if isinstance(node, Not):
        return ["not", _encode_node(node.term)]
    if isinstance(node, Points):
        return ["points", node.variable, node.points, node.label]
    if isinstance(node, Equals):
        return ["equals", node.variable, _encode_affine(node.function), node.label]
    return [type(node).__name__.lower(), *map(_encode_node, node.terms)]


def _encode_rule(rule: Rule) -> dict[str, Any]:
    nodes = {"if": _encode_node(rule.antecedent), "then": [*map(_encode_node, rule.consequents)]}
    return {"name": rule.name, **nodes, "weight": rule.weight, **get_rule_settings(rule)}


def read_json(text: str) -> FuzzySystem:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"Invalid or truncated JSON: {error.msg}.", error.pos) from None
    except RecursionError:
        raise FormatError("The JSON nesting depth exceeds the recursion limit.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT_NAME:
        raise FormatError(f"Not a saved system: the key 'format' must be {FORMAT_NAME!r}.")
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise FormatError(f"'version' must be a positive integer; got {quote(version)}.")
    if version > FORMAT_VERSION:
        raise FormatError(
            f"Unsupported format version {version}; the latest supported is {FORMAT_VERSION}. "
            "Upgrade fuzzywidgets to open this file."
        )
    try:
        return _decode_system(data)
    except _SCHEMA_ERRORS as error:
        raise FormatError(f"Invalid model file: {_describe_error(error)}") from None


def _describe_error(error: Exception) -> str:
    return f"The key {error} is missing." if isinstance(error, KeyError) else str(error)


def _decode_list(decode: Callable[..., Any], entries: list[Any], label: str) -> list[Any]:
    """Decode `entries`, prefixing an error with `label` and the entry's 1-based index."""
    decoded = []
    for index, entry in enumerate(entries, 1):
        try:
            decoded.append(decode(entry))
        except _SCHEMA_ERRORS as error:
            raise ValueError(f"{label} {index}: {_describe_error(error)}") from None
    return decoded


def _decode_system(data: dict[str, Any]) -> FuzzySystem:
    outputs = _decode_list(_decode_output, data["outputs"], "Output")
    if "gaussians" in data:
        encodings = data["gaussians"].pop("encodings", {})
        arrays = {key: _decode_array(value) for key, value in data["gaussians"].items()}
        arrays["encodings"] = {name: Encoding(**options) for name, options in encodings.items()}
        (output,) = outputs
        system = FuzzySystem.from_gaussians(GaussianRules(**arrays), output, **data["settings"])
        overrides = _decode_list(_decode_variable, data.get("inputs", []), "Input")
        return reduce(FuzzySystem.with_variable, overrides, system)
    inputs = _decode_list(_decode_variable, data["inputs"], "Input")
    rules = _decode_list(_decode_rule, data["rules"], "Rule")
    return FuzzySystem(inputs, outputs, rules, **data["settings"])


def _decode_array(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    content = base64.b64decode(value["float64"], validate=True)
    return np.frombuffer(content, "<f8").reshape(value["shape"])


def _check_type(data: dict[str, Any], key: str, expected: type) -> None:
    """Reject a value that the core would silently coerce, such as "false" for a bool."""
    if key in data and not isinstance(data[key], expected):
        raise ValueError(f"{key!r} must be a {expected.__name__}; got {quote(data[key])}.")


def _decode_terms(decode: Callable[[Any], Any], entries: list[dict[str, Any]]) -> dict[str, Any]:
    """Decode terms by name. They are stored as a list because JSON objects are unordered."""
    terms = {entry.pop("name"): decode(entry) for entry in entries}
    if len(terms) < len(entries):
        raise ValueError("The terms of a variable must have unique names.")
    return terms


def _decode_variable(data: dict[str, Any], cls: type[Variable] = Variable) -> Variable:
    _check_type(data, "clamp", bool)
    _check_type(data, "levels", list)
    if not data.get("levels"):
        # Index "range" so that a missing key raises, instead of taking the constructor's default.
        data |= {"range": data["range"], "sets": _decode_terms(deserialize_set, data["sets"])}
    if "encoding" in data:
        data["encoding"] = Encoding(**data["encoding"])
    return cls(**data)


def _decode_output(data: dict[str, Any]) -> Variable:
    grid = None if data["grid"] is None else Grid(**data["grid"])
    functions = _decode_terms(lambda entry: Affine(**entry), data["functions"])
    if data.get("calibration") is not None:
        data["calibration"] = Calibration(**data["calibration"])
    # A version 1 file may give a value to an option that has no effect on its kind.
    data = drop_inapplicable_options(data | {"grid": grid, "functions": functions})
    return _decode_variable(data, Output)


def _decode_rule(data: dict[str, Any]) -> Rule:
    _check_type(data, "enabled", bool)
    return Rule(_decode_node(data.pop("if")), [*map(_decode_node, data.pop("then"))], **data)


@lru_cache(maxsize=4096)
def _decode_condition(variable: str, set_name: str, *hedges: str) -> Is:
    """Return a shared instance, since rules repeat a few conditions many times."""
    return Is(variable, set_name, hedges)


def _decode_node(node: list[Any], depth: int = 0) -> Any:
    tag, *operands = node
    if tag == "is":
        return _decode_condition(*operands)
    if tag == "points":
        return Points(*operands)
    if tag == "equals":
        variable, function, label = operands
        return Equals(variable, Affine(**function), label)
    if depth > MAX_DEPTH:
        raise ValueError(f"A rule may nest at most {MAX_DEPTH} levels deep.")
    operator = translate_keyword(_OPERATORS, tag, "operator", None)
    return operator(*[_decode_node(operand, depth + 1) for operand in operands])
