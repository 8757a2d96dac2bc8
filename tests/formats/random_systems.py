"""Seeded random systems of every kind, with ASCII or unusual names."""

import random

import numpy as np

import fuzzywidgets as fw
from fuzzywidgets.core.membership.registry import SHAPES
from fuzzywidgets.core.operators import AGGREGATIONS, CO_NORMS, HEDGES, T_NORMS

KINDS = [
    "mamdani",
    "singletons",
    "sugeno",
    "tsukamoto",
    "vote",
    "scores",
    "interval",
    "general",
    "arrays",
    "interval_arrays",
]
UNUSUAL_NAMES = [
    *["petal width (cm)", "if", "THEN", "is", "Not", "and", "OR", "with", "true", "False", "very"],
    *["input", "OUTPUT", "system", "fw", "class", "affine", "nan", "inf", "None", "__debug__"],
    *["0", "-1", "1e5", "3.5", "٣", "", " ", " a ", "a-b", "a#b", "# c", "x=1", "a:b", "a,b", "a;"],
    *['say "hi"', "it's", "'", '"', "\\", "a\\n", "two\nlines", "\r", "\t", "\x00", "\u2028"],
    *[
        "温度",
        "Saída",
        "ﬁ",
        "fi",
        "e\u0301",
        "🌡",
        "\ud800",
        "\ufeff",
        "<b>x</b>",
        "$x$",
        "{a}",
        "[b]",
    ],
    *["'); import os; ('", '"""', "a|b", "%d", "İf", "wİth"],
]


def make_random_shape(rng, kind):
    a, b, c, d = sorted(rng.uniform(0, 10) for _ in range(4))
    width = rng.uniform(0.5, 3)
    arguments = {
        "triangle": (a, rng.choice([a, b]), c),
        "trapezoid": (a, b, c, rng.choice([c, d])),
        "pishape": (a, b, c, d),
        "singleton": (a,),
        "points": ([(a, 0.25), (b, 1), (c, 0.5), (d, 0)],),
        "gaussian2": (b, width, c, 1),
        "bell": (b, width, 2),
        "sigmoid": (b, rng.choice([-width, width])),
        "sigmoid_difference": (a, width, d, 3),
        "sigmoid_product": (a, width, d, -3),
        **dict.fromkeys(["ramp", "concave"], rng.choice([(a, d), (d, a)])),
        **dict.fromkeys(["sshape", "zshape"], (a, d)),
        **dict.fromkeys(["gaussian", "cosine", "spike"], (b, width)),
    }
    return SHAPES[kind](*arguments[kind])


class _SystemGenerator:
    def __init__(self, kind, seed, unusual_names):
        self.kind, self.rng, self.unusual_names = (
            kind,
            random.Random(f"{kind}{seed}"),
            unusual_names,
        )

    def make_names(self, count, prefix):
        return (
            self.rng.sample(UNUSUAL_NAMES, count)
            if self.unusual_names
            else [f"{prefix}{i}" for i in range(count)]
        )

    def make_levels(self):
        return self.rng.choice(
            [
                self.make_names(3, "c"),
                [0, -1, 7],
                [True, False],
                [0.5, 2.0, 1e20],
                ["1.5", 2, "true"],
            ]
        )

    def make_fuzzy_set(self):
        shape = make_random_shape(self.rng, self.rng.choice(sorted(set(SHAPES) - {"singleton"})))
        if self.kind == "interval":
            return fw.IntervalSet(fw.Scaled(shape, 0.75), shape)
        if self.kind == "general":
            return fw.GeneralSet(fw.Scaled(shape, 0.5), shape, self.rng.choice([0.5, 0.3]))
        return self.rng.choice([shape, shape, fw.Scaled(shape, 0.9), fw.Gaussian(-1e-7, 4, 0.01)])

    def make_sets(self, make_set):
        return {name: make_set() for name in self.make_names(3, "s")}

    def make_affine(self, inputs):
        selected = self.rng.sample(inputs, self.rng.randrange(len(inputs) + 1))
        return fw.Affine(self.rng.gauss(0, 5), {v.name: self.rng.gauss(0, 1e-3) for v in selected})

    def make_output(self, name, inputs):
        rng, kind = self.rng, self.kind
        if kind in ("vote", "scores"):
            levels = self.make_levels()
            options = {"kind": "sugeno"} if kind == "scores" else {"aggregation": "sum"}
            return fw.Output.categorical(
                name, levels, default=rng.choice([None, *levels]), **options
            )
        options = {"default": rng.choice([None, 0, -2.5]), "clamp": rng.random() < 0.3}
        if kind == "sugeno":
            constant, *labels = self.make_names(3, "f")
            options["functions"] = {label: self.make_affine(inputs) for label in labels}
            options["defuzzifier"] = rng.choice(["weighted-average", "weighted-sum"])
            return fw.Output(name, (0, 10), {constant: fw.Singleton(3)}, **options)
        if kind in ("tsukamoto", "singletons"):
            shapes = ["ramp", "sshape", "zshape"] if kind == "tsukamoto" else ["singleton"]
            sets = self.make_sets(lambda: make_random_shape(rng, rng.choice(shapes)))
            options["kind"] = kind if kind == "tsukamoto" else "mamdani"
            return fw.Output(name, (0, 10), sets, **options)
        options |= {
            "implication": rng.choice(list(T_NORMS)),
            "aggregation": rng.choice(list(AGGREGATIONS)),
            "grid": rng.choice([None, fw.Grid(101), fw.Grid(50, "midpoints")]),
            "hedged": rng.choice(["set", "firing"]),
            "reduction": rng.choice(["karnik-mendel", "nie-tan"]),
            "defuzzifier": rng.choice(["centroid", "bisector", "mom"]) if kind == "mamdani" else "",
        }
        return fw.Output(name, (0, 10), self.make_sets(self.make_fuzzy_set), **options)

    def make_condition(self, variable, modified=True):
        condition = variable[self.rng.choice(list(variable.terms))]
        if modified and self.rng.random() < 0.2:
            condition = condition.hedged(*self.rng.sample(list(HEDGES), self.rng.choice([1, 2])))
        return ~condition if modified and self.rng.random() < 0.2 else condition

    def make_expression(self, inputs, depth):
        draw = self.rng.random()
        if depth == 0 or draw < 0.3:
            return fw.And() if draw < 0.02 else self.make_condition(self.rng.choice(inputs))
        if draw < 0.4:
            return ~self.make_expression(inputs, depth - 1)
        terms = [self.make_expression(inputs, depth - 1) for _ in range(self.rng.choice([2, 2, 3]))]
        return self.rng.choice([fw.And, fw.Or])(*terms)

    def make_consequents(self, output, numeric):
        if self.kind == "scores":
            return [
                fw.Equals(output.name, self.make_affine(numeric), level) for level in output.levels
            ]
        if self.kind == "sugeno" and self.rng.random() < 0.5:
            return [fw.Equals(output.name, self.make_affine(numeric))]
        return [self.make_condition(output, modified=output.kind == "mamdani")]

    def make_trees(self):
        rng, names = self.rng, self.make_names(5, "v")
        numeric = [
            fw.Variable(
                name, (-0.5, 10), self.make_sets(self.make_fuzzy_set), clamp=rng.random() < 0.2
            )
            for name in names[:2]
        ]
        inputs = [*numeric, fw.Variable.categorical(names[2], self.make_levels())][
            : rng.choice([2, 3])
        ]
        count = 1 if self.kind in ("vote", "scores") else rng.choice([1, 2])
        outputs = [self.make_output(name, numeric) for name in names[3 : 3 + count]]
        rules = [
            fw.Rule(
                self.make_expression(inputs, 3),
                [part for output in outputs for part in self.make_consequents(output, numeric)],
                weight=rng.choice([1, rng.random()]),
                enabled=rng.random() < 0.9,
                and_=rng.choice([None, None, "einstein-product"]),
                or_=rng.choice([None, None, "probor"]),
                name=name,
            )
            for name in rng.choice([[""] * 4, self.make_names(4, "rule")])
        ]
        settings = {"and_": rng.choice(list(T_NORMS)), "or_": rng.choice(list(CO_NORMS))}
        settings |= {"name": self.make_names(1, "name")[0], "alpha_planes": rng.choice([3, 5])}
        return fw.FuzzySystem(inputs, outputs, rules, **settings)

    def make_arrays(self):
        numpy_rng, (*names, target) = (
            np.random.default_rng(self.rng.getrandbits(32)),
            self.make_names(4, "v"),
        )
        levels = self.make_levels() if self.kind == "arrays" and self.rng.random() < 0.5 else []
        sigmas = numpy_rng.uniform(1, 3, (2, 3))
        arrays = fw.GaussianRules(
            names,
            [(0, 10)] * 3,
            numpy_rng.uniform(0, 10, (2, 3)),
            sigmas,
            numpy_rng.normal(size=(2, len(levels) or 1, 4)),
            lower_sigmas=sigmas * 0.8 if self.kind == "interval_arrays" else None,
            floor=self.rng.choice([0, 0.1]),
            weights=[1, 0.5],
        )
        output = fw.Variable.categorical(target, levels) if levels else fw.Variable(target, (0, 10))
        normalization = self.rng.choice(["plain", "htsk", "log"])
        return fw.FuzzySystem.from_gaussians(
            arrays, output, normalization=normalization, temperature=self.rng.choice([1, 2.5])
        )


def make_random_system(kind, seed, unusual_names=False):
    generator = _SystemGenerator(kind, seed, unusual_names)
    return generator.make_arrays() if kind.endswith("arrays") else generator.make_trees()


def make_random_rows(system, row_count=40):
    """Return encoded rows: values within each range, and level codes for categories."""
    numpy_rng = np.random.default_rng(0)
    columns = [
        numpy_rng.integers(len(v.levels), size=row_count)
        if v.levels
        else numpy_rng.uniform(*v.range, row_count)
        for v in system.inputs.values()
    ]
    return np.column_stack(columns).astype(float)


def compute_outputs(system, rows):
    """Return one column per output, with NaN where no rule fires."""
    outcomes = system.evaluate(rows).values()
    return np.column_stack([np.where(o.covered, o.values, np.nan) for o in outcomes])
