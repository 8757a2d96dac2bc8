"""Bootstrap stability of a learned rule base."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing, resample

from ..core.arrays import Array
from ..core.data.columns import is_frame, to_array
from ..core.data.targets import read_targets
from ..core.rules import Is, Otherwise, get_unordered_key
from ..core.system import FuzzySystem
from ..learn.base import FuzzyEstimator
from ..learn.genetic.estimators import GeneticRuleClassifier, GeneticRuleRegressor
from ..learn.parameters import check_number
from .results import Table


@dataclass(frozen=True, repr=False, eq=False)
class Stability:
    """The result of `rule_stability`. Both tables are sorted by decreasing "share".

    Attributes
    ----------
    variables : Table
        Each "variable", and the "share" of refits whose rules use it.
    rules : Table
        Each "rule" that any refit found, and the "share" of refits that did. "support" is its mean
        firing strength, and a classifier's "confidence" is the fraction of that on its own class.
        Both are measured out of bag and averaged over the refits that found the rule. The columns
        ending in "_low" and "_high" are the 2.5% and 97.5% quantiles over those refits.
    systems : list of FuzzySystem
    """

    variables: Table
    rules: Table
    systems: list[FuzzySystem]

    def __repr__(self) -> str:
        return f"{self.variables!r}\n\n{self.rules!r}"

    def _repr_html_(self) -> str:
        return self.variables._repr_html_() + self.rules._repr_html_()


class _RuleOccurrence(NamedTuple):
    text: str
    support: float
    confidence: float


def rule_stability(
    model: FuzzyEstimator,
    X: Any,
    y: Any,
    n_refits: int = 20,
    *,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Stability:
    """Refit a genetic `model` on bootstrap samples, and count the recurring variables and rules.

    Two rules are equal if they have the same conditions and consequent, in any order and with any
    weight. With evolved partitions a set such as "low" differs slightly between refits; fix the
    model's partitions to prevent that. A classifier's samples are stratified. OTHERWISE is not
    counted, since it has no conditions.

    Parameters
    ----------
    model : GeneticRuleClassifier or GeneticRuleRegressor
        Only its parameters are used.
    X, y : table and target
    n_refits, random_state : int
    n_jobs : int, optional
        The number of joblib workers. The result does not depend on it.
    """
    check_number("n_refits", n_refits, 2, integer=True)
    if not isinstance(model, GeneticRuleClassifier | GeneticRuleRegressor):
        raise ValueError(f"model must be a genetic learner; got {model!r}.")
    y = y if hasattr(y, "shape") else to_array(y)
    if isinstance(X, Mapping):
        X = {name: to_array(column) for name, column in X.items()}
    elif not (is_frame(X) or isinstance(X, list)):
        X = to_array(X)
    for part in X.values() if isinstance(X, Mapping) else [X]:
        if len(part) != len(y):
            raise ValueError(f"X has {len(part)} rows, but y has {len(y)}.")
    seeds = np.random.default_rng(random_state).integers(2**31, size=n_refits).tolist()
    refits = Parallel(n_jobs)(
        delayed(_fit_bootstrap_sample)(clone(model), X, y, seed) for seed in seeds
    )
    systems = [system for system, _ in refits]

    usage_counts = Counter(dict.fromkeys(systems[0].inputs, 0))
    for system in systems:
        usage_counts.update({c.variable for rule in system.rules for c in rule.conditions})
    occurrences = defaultdict(list)
    for _, rules_by_key in refits:
        for key, occurrence in rules_by_key.items():
            occurrences[key].append(occurrence)
    groups = sorted(occurrences.values(), key=len, reverse=True)
    rules = Table(
        rule=np.array([group[0].text for group in groups], dtype=object),
        share=np.array([len(group) / n_refits for group in groups]),
    )
    for measure in ("support", "confidence") if is_classifier(model) else ("support",):
        summaries = [
            _summarize_values([getattr(occurrence, measure) for occurrence in group])
            for group in groups
        ]
        names = measure, f"{measure}_low", f"{measure}_high"
        rules.update(zip(names, np.reshape(summaries, (-1, 3)).T, strict=True))
    variables = Table.of(
        {"variable": name, "share": n / n_refits} for name, n in usage_counts.most_common()
    )
    return Stability(variables, rules, systems)


def _select_rows(table: Any, indices: Array) -> Any:
    if isinstance(table, Mapping):
        return {name: column[indices] for name, column in table.items()}
    return _safe_indexing(table, indices)


def _fit_bootstrap_sample(
    model: Any, X: Any, y: Any, seed: int
) -> tuple[FuzzySystem, dict[Hashable, _RuleOccurrence]]:
    indices = np.arange(len(y))
    strata = to_array(y).ravel().astype(str) if is_classifier(model) else None
    in_bag = resample(indices, random_state=seed, stratify=strata)
    out_of_bag = np.setdiff1d(indices, in_bag)
    model.set_params(random_state=seed, checkpoint=None, progress=False)
    system = model.fit(_select_rows(X, in_bag), _select_rows(y, in_bag)).system_
    firings = system.context.to_midpoints(system.fire(system.encode(X, warn=False)[out_of_bag]))
    target = read_targets([system.output], y, len(y))[system.output.name].values[out_of_bag]
    occurrences: dict[Hashable, _RuleOccurrence] = {}
    for rule, firing in zip(system.rules, firings, strict=True):
        if isinstance(rule.antecedent, Otherwise):
            continue
        consequent, is_class = rule.consequents[0], np.zeros(len(out_of_bag))
        if isinstance(consequent, Is) and system.output.levels:
            is_class = target == list(system.output.sets).index(consequent.set)
        # A crisp consequent differs in every refit, so it is omitted from the key.
        label = consequent if isinstance(consequent, Is) else f"{system.output.name} = a constant"
        text = f"IF {rule.antecedent} THEN {label}"
        with np.errstate(invalid="ignore"):
            occurrence = _RuleOccurrence(
                text, firing.sum() / len(out_of_bag), firing @ is_class / firing.sum()
            )
        occurrences[get_unordered_key(rule.antecedent), label] = occurrence
    return system, occurrences


def _summarize_values(values: list[float]) -> Array:
    """Return the mean and the 2.5% and 97.5% quantiles of the finite `values`."""
    finite = np.array(values)[np.isfinite(values)]
    return np.array(
        [finite.mean(), *np.quantile(finite, [0.025, 0.975])] if len(finite) else [np.nan] * 3
    )
