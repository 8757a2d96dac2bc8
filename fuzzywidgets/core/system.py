"""`FuzzySystem`: what people write, files hold, learners produce and widgets show."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import edits
from .arrays import Array, freeze_array
from .chain import Chain, reads_outputs
from .chained_engine import ChainedEngine
from .checks import check_choice, check_finite, check_name, format_list, suggest_name
from .data.schema import Schema
from .design import variables as variable_edits
from .engine import InferenceEngine, Results, find_covered_rows
from .immutable import set_fields
from .inference.context import NORMALIZATIONS, InferenceContext
from .membership import Bell, Gaussian, TwoSidedGaussian
from .membership.type2 import GeneralSet, IntervalSet
from .operators import CO_NORMS, T_NORMS
from .outputs.output import Output
from .outputs.sugeno import convert_to_sugeno
from .rules import Rule
from .storage.gaussian_rule_base import GaussianRuleBase
from .storage.gaussian_rules import GaussianRules
from .storage.rule_base import RuleBase
from .validation import (
    assign_rule_names,
    check_names,
    check_settings,
    index_variables,
    select_consequent_sets,
)
from .variables import Variable

if TYPE_CHECKING:
    from ..analysis.audit import Audit
    from ..analysis.explanation import Explanation

Variables = Variable | Iterable[Variable] | Mapping[str, Variable]
_SETTINGS = ("and_", "or_", "normalization", "temperature", "alpha_planes", "name")
_LONG_TAILED_SETS = {Gaussian, TwoSidedGaussian, Bell, IntervalSet, GeneralSet}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FuzzySystem:
    """An immutable rule base, in the user's own units and names.

    Parameters
    ----------
    inputs : variables
    outputs : variables
        A plain `Variable` becomes an `Output` with the usual settings.
    rules : iterable of Rule
        A condition or a formula may name an output, which makes the system chained.
    and_, or_ : str
        The t-norm and the co-norm that join conditions.
    normalization : {"plain", "htsk", "log"}
        How a Sugeno system with ``and_="product"`` turns log-firings Z into shares: softmax(Z),
        softmax(Z / inputs), or in proportion to 1 / |Z|.
    temperature : float
        Divides Z before softmax.
    alpha_planes : int
        How many planes general type-2 sets are cut into.
    name : str

    Examples
    --------
    >>> heat = Variable.even("heat", (0, 40), ["cold", "hot"])
    >>> fan = Variable("fan", (0, 100))
    >>> rules = [heat["cold"].then(fan.equals(0)), heat["hot"].then(fan.equals(100))]
    >>> FuzzySystem([heat], [fan], rules)(heat=30)
    75.0
    """

    inputs: Mapping[str, Variable]
    outputs: Mapping[str, Output]
    rules: Sequence[Rule]
    _: KW_ONLY
    and_: str
    or_: str
    normalization: str
    temperature: float
    alpha_planes: int
    name: str
    rule_base: RuleBase
    context: InferenceContext
    chain: Chain | None
    _model_outputs: Mapping[str, Output]

    def __init__(
        self,
        inputs: Variables,
        outputs: Variables,
        rules: Iterable[Rule] = (),
        *,
        and_: str = "min",
        or_: str = "max",
        normalization: str = "plain",
        temperature: float = 1.0,
        alpha_planes: int = 5,
        name: str = "",
        _rule_base: RuleBase | None = None,
    ) -> None:
        rule_base = _rule_base or RuleBase(
            index_variables(inputs, "input"), assign_rule_names(rules)
        )
        set_fields(
            self,
            inputs=rule_base.inputs,
            outputs=index_variables(outputs, "output"),
            rules=rule_base.rules,
            and_=check_choice(and_, T_NORMS, "AND operator"),
            or_=check_choice(or_, CO_NORMS, "OR operator"),
            normalization=check_choice(normalization, NORMALIZATIONS, "normalization"),
            temperature=check_finite(temperature, "temperature"),
            alpha_planes=alpha_planes,
            name=check_name(name, "a system"),
            rule_base=rule_base,
        )
        if self.temperature <= 0:
            raise ValueError(f"temperature must be greater than 0; got {temperature}.")
        if not (isinstance(alpha_planes, int) and 1 <= alpha_planes <= 100):
            raise ValueError(f"alpha_planes must be an integer in [1, 100]; got {alpha_planes!r}.")
        check_names(rule_base, self.outputs)
        is_chained = reads_outputs(rule_base, self.outputs)
        chain = Chain(rule_base, self.outputs) if is_chained else None
        context = self._build_context(chain)
        check_settings(rule_base, self.outputs, context, chain)
        model_outputs = {
            name: select_consequent_sets(output, rule_base, context)
            for name, output in self.outputs.items()
        }
        set_fields(self, context=context, chain=chain, _model_outputs=model_outputs)

    def _build_context(self, chain: Chain | None) -> InferenceContext:
        outputs = self.outputs.values()
        set_types = self.rule_base.set_types | {type(s) for o in outputs for s in o.sets.values()}
        plane_count = self.alpha_planes if GeneralSet in set_types else 1
        accepts_logs = self.and_ == "product" and all(
            output.model_class.accepts_log_firing(output) for output in outputs
        )
        accepts_logs &= not (chain and chain.reads_activations)
        rule_base = chain.rule_base if chain else self.rule_base
        is_rescaled = self.normalization != "plain" or self.temperature != 1
        return InferenceContext(
            rule_base.inputs,
            rule_base.schema,
            self.and_,
            self.or_,
            self.normalization,
            self.temperature,
            alphas=freeze_array(np.arange(1, plane_count + 1) / plane_count),
            is_type2=bool(set_types & {IntervalSet, GeneralSet}),
            logarithmic=accepts_logs and (is_rescaled or bool(set_types & _LONG_TAILED_SETS)),
        )

    @classmethod
    def from_gaussians(
        cls, arrays: GaussianRules, output: Variable, **settings: Any
    ) -> FuzzySystem:
        """Create a TSK system that is stored in `arrays`, and builds sets and rules on demand."""
        output = convert_to_sugeno(output)
        settings.setdefault("and_", "product")
        return cls((), output, _rule_base=GaussianRuleBase(arrays, output), **settings)

    # Structure

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's keyword arguments."""
        return {name: getattr(self, name) for name in _SETTINGS}

    @property
    def output(self) -> Output:
        """The only output."""
        if len(self.outputs) > 1:
            raise ValueError(f"This requires one output; got {format_list(self.outputs)}.")
        return next(iter(self.outputs.values()))

    def variable(self, name: str) -> Variable:
        """Return the input or output called `name`."""
        if name in self.inputs:
            return self.inputs[name]
        if name not in self.outputs:
            hint = suggest_name(name, [*self.inputs, *self.outputs])
            raise ValueError(f"There is no variable {name!r}. {hint}")
        return self.outputs[name]

    def get_range(self, name: str) -> tuple[float, float]:
        return self.rule_base.get_range(name) if name in self.inputs else self.variable(name).range

    @property
    def is_chained(self) -> bool:
        """Whether a rule reads an output."""
        return self.chain is not None

    @property
    def intermediates(self) -> tuple[str, ...]:
        """The names of the outputs that rules read."""
        names = {link.output for link in self.chain.links.values()} if self.chain else ()
        return tuple(name for name in self.outputs if name in names)

    @property
    def final_outputs(self) -> tuple[str, ...]:
        """The names of the outputs that no rule reads, and of those in the last stage."""
        earlier = set(self.intermediates).difference(self.stages[-1])
        return tuple(name for name in self.outputs if name not in earlier)

    @property
    def stages(self) -> tuple[tuple[str, ...], ...]:
        """The names of the outputs in evaluation order, grouped by stage."""
        if self.chain is None:
            return (tuple(self.outputs),)
        return tuple(tuple(stage.outputs) for stage in self.chain.stages if stage.outputs)

    def find_upstream_outputs(self, name: str) -> list[str]:
        """Return the outputs that the output `name` depends on, in evaluation order."""
        check_choice(name, self.outputs, "output")
        return self.chain.find_upstream_outputs(name) if self.chain else []

    @property
    def n_conditions(self) -> int:
        """The number of conditions in all rules."""
        return self.rule_base.condition_count

    @property
    def rule_names(self) -> tuple[str, ...]:
        return self.rule_base.names

    def rule_index(self, rule: int | str) -> int:
        """Return the index of a rule that is given by index or by name."""
        if isinstance(rule, str):
            return self.rule_names.index(check_choice(rule, self.rule_names, "rule"))
        if not -len(self.rules) <= rule < len(self.rules):
            raise ValueError(f"There is no rule at index {rule}; there are {len(self.rules)}.")
        return int(rule) % len(self.rules)

    @cached_property
    def weights(self) -> Array:
        """Each rule's weight, or 0 if it is switched off."""
        return freeze_array(self.rule_base.weights * self.rule_base.enabled)

    @property
    def is_type2(self) -> bool:
        return self.context.is_type2

    @property
    def alphas(self) -> Array:
        """The heights of the alpha planes: one plane, unless a set is general type-2."""
        return self.context.alphas

    @property
    def logarithmic(self) -> bool:
        """Whether `fire` returns logarithms, so that long products and tails cannot underflow."""
        return self.context.logarithmic

    @property
    def schema(self) -> Schema:
        return self.rule_base.schema

    @cached_property
    def unused_inputs(self) -> frozenset[str]:
        """The inputs that no rule reads. A table that is matched by name may lack them."""
        functions = (f for output in self.outputs.values() for f in output.functions.values())
        coefficients = (function.coefficients for function in functions)
        return frozenset(self.inputs).difference(self.rule_base.find_used_inputs(), *coefficients)

    @cached_property
    def engine(self) -> InferenceEngine:
        if self.chain:
            return ChainedEngine(self.chain, self._model_outputs, self.context)
        return InferenceEngine(self.rule_base, self._model_outputs, self.context)

    # Inference

    def predict(self, X: Any) -> Array:
        """Predict each row of an array, a data frame or a mapping of columns.

        Returns (rows,), or (rows, outputs). Rows that no rule covers get the output's default,
        and one `UncoveredWarning` counts them.
        """
        return self.engine.predict(self.encode(X))

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        """Predict one row, given in order or by name. Several outputs are returned as a tuple."""
        if values and named:
            raise ValueError("Give the inputs either in order or by name.")
        for name in named:
            if name not in self.inputs:
                check_choice(name, self.schema.columns, "input")
        try:
            encoded = self.schema.encode_row(named or values, unused=self.unused_inputs)
        except ValueError:
            if len(values) > 1 and any(np.size(value) > 1 for value in values):
                raise ValueError("A call takes one row. For columns, use predict.") from None
            raise
        result = self.engine.predict(encoded)
        return result.item() if result.ndim == 1 else tuple(result[0].tolist())

    def predict_proba(self, X: Any, output: str | None = None) -> Array:
        """Return (rows, classes) probabilities, in the order of the output's levels.

        `output` names the output, if there are several.
        """
        name = self.output.name if output is None else check_choice(output, self.outputs, "output")
        results = self.evaluate(self.encode(X))
        self.engine.warn_uncovered(results)
        return results[name].probabilities

    def predict_interval(self, X: Any) -> Array:
        """Return the Karnik-Mendel interval of each row: (rows, 2), or (rows, outputs, 2)."""
        return self.engine.predict_interval(self.encode(X))

    def covered(self, X: Any) -> Array:
        """Return for each row whether every output has a rule that fires."""
        return find_covered_rows(self.evaluate(self.encode(X)))

    def explain(self, row: Any) -> Explanation:
        """Explain the prediction for one row: a mapping, a Series or a 1-D array."""
        from ..analysis.explanation import Explanation

        return Explanation(self, self.schema.encode_row(row, unused=self.unused_inputs))

    def audit(self, X: Any = None, y: Any = None) -> Audit:
        """Look for gaps, faulty rules and unused sets, over the inputs' ranges or on rows `X`.

        With targets `y`, it also reports votes that are not true when read alone.
        """
        from ..analysis.audit import audit_system

        return audit_system(self, X, y)

    def encode(self, X: Any, warn: bool = True) -> Array:
        """Convert `X` to the (rows, inputs) floats that `fire`, `conclude` and `evaluate` take."""
        return self.schema.encode(X, warn, self.unused_inputs)

    def fire(self, encoded: Array, rules: Sequence[int] | None = None) -> Array:
        """Return the unweighted firing of all or some rules: (planes, bounds, rules, rows).

        The first two axes have length 1 in a type-1 system. See `logarithmic`.
        """
        return self.engine.fire(encoded, rules)

    def firing(self, X: Any) -> Array:
        """Return (rows, rules) unweighted firing strengths; midpoints in a type-2 system."""
        return self.context.to_midpoints(self.fire(self.encode(X))).T + 0.0  # never -0

    def conclude(self, firing: Array, encoded: Array) -> Results:
        """Return each output's result, given the firing of all rules."""
        return self.engine.conclude(firing, encoded)

    def evaluate(self, encoded: Array) -> Results:
        """`fire`, then `conclude`, in bounded memory and without warnings."""
        return self.engine.evaluate(encoded)

    # Edits: each returns a new system

    replace = edits.replace
    with_variable = edits.with_variable
    without_variable = variable_edits.without_variable
    rename_variable = variable_edits.rename_variable
    with_output = edits.with_output
    with_set = edits.with_set
    with_sets = edits.with_sets
    without_set = edits.without_set
    rename_set = edits.rename_set
    add_rule = edits.add_rule
    with_rule = edits.with_rule
    update_rule = edits.update_rule
    without_rule = edits.without_rule
    with_weights = edits.with_weights

    # Python's protocols

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FuzzySystem):
            return NotImplemented
        return self is other or (self._key == other._key and self.rule_base == other.rule_base)

    @property
    def _key(self) -> tuple[Any, ...]:
        return (*self.settings.values(), *self.outputs.values(), *self.inputs, len(self.rules))

    def __hash__(self) -> int:
        return hash(self._key)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(FuzzySystem, _rule_base=self.rule_base, **self.settings), ((), self.outputs)

    def __deepcopy__(self, memo: dict[int, Any]) -> FuzzySystem:
        return self

    def __repr__(self) -> str:
        title = f"FuzzySystem {self.name!r}" if self.name else "FuzzySystem"
        signature = f"{format_list(self.inputs, 4)} -> {format_list(self.outputs, 4)}"
        return f"<{title}: {signature}; rules: {len(self.rules)}, conditions: {self.n_conditions}>"

    def __str__(self) -> str:
        from ..formats.text.writer import format_system

        return format_system(self)

    def figure(self) -> Any:
        """Return the sets of the first 24 numeric variables as a plotly figure."""
        from ..plotting.model_figures import plot_variables

        return plot_variables(map(self.variable, [*self.inputs, *self.outputs]))

    def _repr_html_(self) -> str:
        from ..plotting.html import render_system

        return render_system(self)
