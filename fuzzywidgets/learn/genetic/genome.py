"""The genome layout, and its conversion to and from a `FuzzySystem`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.rules import And, Equals, Not, Otherwise, Rule
from ...core.system import FuzzySystem
from ..sample import TrainingSample
from .condition_table import ConditionTable, get_literals
from .consequents import ConsequentCodec
from .kernels.arrays import IMPORTANCE, PLANE, SIZE, Buffers, Genes

KERNEL_T_NORMS = ("product", "min")
_MAX_DEGREE_CACHE_BYTES = 2**26  # per thread; pages of unused entries are never touched


def is_otherwise(rule: Rule) -> bool:
    return isinstance(rule.antecedent, Otherwise)


def is_encodable(rule: Rule, t_norm: str, slot_count: int) -> bool:
    """Return whether `rule` is a conjunction that fits `slot_count` slots; else it is atomic."""
    count = len(get_literals(rule.antecedent))
    kernel_t_norm = t_norm if t_norm in KERNEL_T_NORMS else "product"
    return count == 1 or (1 < count <= slot_count and (rule.and_ or t_norm) == kernel_t_norm)


class GenomeCodec:
    """Defines the search space: encodes the initial rules, and decodes genomes to systems.

    A genome is a float32 vector: the arrays of `Genes`, then the local search's `strategy`
    parameters, which are the logarithms of a penalty multiplier and of a factor per class.

    `otherwise` is an atomic rule that every genome has, and whose class and weight evolve.
    """

    def __init__(
        self,
        sample: TrainingSample,
        consequents: ConsequentCodec,
        table: ConditionTable,
        allowed_conditions: Sequence[int],
        shape: tuple[int, int],
        initial_rules: Sequence[Rule] = (),
        locked_names: Collection[str] = (),
        otherwise: Rule | None = None,
    ) -> None:
        self.sample, self.consequents, self.table = sample, consequents, table
        self._initial = [rule for rule in initial_rules if rule.enabled and rule.weight]
        self._locked_inactive = [
            r for r in initial_rules if r.name in locked_names and not (r.enabled and r.weight)
        ]
        locked = [rule.name in locked_names for rule in self._initial]
        self._locked_names = {rule.name for rule in self._initial} & set(locked_names)
        otherwise_index = len(locked) if otherwise else -1
        if otherwise:
            self._initial.append(otherwise)
            locked.append(True)
        self.rule_count, self.slot_count = max(shape[0], len(locked), 1 + bool(otherwise)), shape[1]
        locked += [False] * (self.rule_count - len(locked))
        data, self.trapezoids = table.build_inputs(
            sample, consequents, allowed_conditions, locked, otherwise_index
        )
        self.kernel_inputs = data
        gene_counts = [len(partition.genes) for partition in table.partitions.values()]
        self._knots_shape = len(gene_counts), max(gene_counts, default=0)
        sizes = [self.rule_count * self.slot_count, self.rule_count, self.rule_count]
        self._offsets = np.cumsum([*sizes, np.prod(self._knots_shape)]).tolist()
        self.strategy = slice(self._offsets[-1], None)
        self.length = self._offsets[-1] + len(data.class_starts)

    def get_genes(self, genomes: Any) -> Genes:
        """Return views of one genome, or of a population; as arrays or as tensors."""
        batch_shape, (a, b, c, d) = genomes.shape[:-1], self._offsets
        conditions = genomes[..., :a].reshape(*batch_shape, self.rule_count, self.slot_count)
        knots = genomes[..., c:d].reshape(*batch_shape, *self._knots_shape)
        return Genes(conditions, genomes[..., a:b], genomes[..., b:c], knots)

    def count_conditions(self, genomes: Array) -> Array:
        sizes = np.append(self.kernel_inputs.sets[:, SIZE].repeat(2), 0)  # index -1: an empty slot
        return sizes[self.get_genes(genomes).conditions.astype(np.intp)].sum(axis=(-2, -1))

    def allocate_buffers(self, importance: Array) -> Buffers:
        """Allocate one thread's working memory, for rows with the loss weights `importance`."""
        data, row_count = self.kernel_inputs, len(importance)
        cache_size = max(min(2 * len(data.sets), _MAX_DEGREE_CACHE_BYTES // row_count), 1)
        rows = np.zeros((PLANE + 1, row_count), np.float32)
        rows[IMPORTANCE] = importance
        return Buffers(
            trapezoids=self.trapezoids.copy(),
            firing=np.zeros((self.rule_count, row_count), np.float32),
            totals=np.zeros((max(len(data.class_starts) - 1, 2), row_count), np.float32),
            rows=rows,
            candidate=np.zeros(self.slot_count, np.float32),
            degree_cache=np.empty((cache_size, row_count), np.uint8),
            cache_keys=np.full((cache_size, 5), -1, np.float32),
            stale_rules=np.zeros(self.rule_count, bool),
            gram=np.zeros((self.rule_count + 1, self.rule_count)),
            candidate_count=np.zeros(1, np.int64),
            random_state=np.zeros(1, np.uint64),
        )

    def create_initial_genome(self) -> Array:
        """Encode the initial rules, if any, and the initial knots."""
        genome = np.zeros(self.length, np.float32)
        genes = self.get_genes(genome)
        genes.conditions[:] = -1
        for knots, partition in zip(genes.knots, self.table.partitions.values(), strict=True):
            knots[: len(partition.genes)] = partition.genes
        codes = {item: 2 * i for i, item in enumerate([*self.table.sets, *self.table.atomic_rules])}
        for i, rule in enumerate(self._initial):
            literals = [(rule, False)] if rule in codes else get_literals(rule.antecedent)
            genes.conditions[i, : len(literals)] = [codes[x] + negated for x, negated in literals]
            genes.consequents[i], genes.weights[i] = self.consequents.encode_rule(rule) or (0, 0)
        return genome

    def decode(self, genome: Array) -> FuzzySystem:
        """Return the system that a scored `genome` encodes."""
        genes, template = self.get_genes(genome), self.table.template_system
        inputs, locked = dict(template.inputs), self.kernel_inputs.locked
        for index, (name, partition) in enumerate(self.table.partitions.items()):
            knots = genes.knots[index, : len(partition.genes)]
            inputs[name] = partition.build_variable(tuple(map(int, knots)))
        used = np.flatnonzero(genes.conditions[:, 0] >= 0).tolist()
        used.sort(key=lambda index: (genes.consequents[index], -genes.weights[index]))
        by_literals = {frozenset(get_literals(rule.antecedent)): rule for rule in self._initial}
        rules = []
        for index in used:
            rule = self._decode_rule(genes, index, by_literals)
            # A system renames the later of two rules with one name, which may be the locked one.
            has_name_clash = rule.name in self._locked_names and not locked[index]
            rules.append(replace(rule, name="") if has_name_clash else rule)
        order = {rule.name: index for index, rule in enumerate(self._initial) if rule.name}
        rules.sort(key=lambda rule: (is_otherwise(rule), order.get(rule.name, len(order))))
        return template.replace(inputs=inputs, rules=[*self._locked_inactive, *rules])

    def _decode_rule(self, genes: Genes, index: int, initial: dict[frozenset, Rule]) -> Rule:
        is_tuned_otherwise = index == self.kernel_inputs.otherwise_index
        if self.kernel_inputs.locked[index] and not is_tuned_otherwise:
            return self._initial[index]
        codes = sorted(code for code in genes.conditions[index].astype(int).tolist() if code >= 0)
        value, weight = float(genes.consequents[index]), float(genes.weights[index])
        consequent, weight = self.consequents.decode(value, weight)
        if is_tuned_otherwise:
            return replace(self._initial[index], consequents=(consequent,), weight=weight)
        if (atomic_index := codes[0] // 2 - len(self.table.sets)) >= 0:
            rule = self.table.atomic_rules[atomic_index]
            is_solved = isinstance(consequent, Equals)
            return replace(rule, consequents=(consequent,)) if is_solved else rule
        literals = [(self.table.sets[code // 2], bool(code % 2)) for code in codes]
        t_norm = None if self.table.template_system.and_ in KERNEL_T_NORMS else "product"
        if original := initial.get(frozenset(literals)):  # preserves its name and term order
            return replace(original, consequents=(consequent,), weight=weight, and_=t_norm)
        antecedent = And(*(Not(term) if negated else term for term, negated in literals))
        return Rule(antecedent, consequent, weight, and_=t_norm)
