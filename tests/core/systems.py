"""Small systems of every kind, for tests."""

import numpy as np

import fuzzywidgets as fw

T = fw.Triangle


def make_two_set_variable(name):
    return fw.Variable(name, (0, 10), {"lo": T(0, 0, 10), "hi": T(0, 10, 10)})


def make_tipper(**options):
    sets = {"poor": T(0, 0, 5), "average": T(0, 5, 10), "good": T(5, 10, 10)}
    quality, service = fw.Variable("quality", (0, 10), sets), fw.Variable("service", (0, 10), sets)
    tips = {"low": T(0, 0, 13), "medium": T(0, 13, 25), "high": T(13, 25, 25)}
    tip = fw.Output("tip", (0, 25), tips, **options)
    rules = [
        (quality["poor"] | service["poor"]).then(tip["low"]),
        service["average"].then(tip["medium"]),
        (quality["good"] | service["good"]).then(tip["high"]),
    ]
    return fw.FuzzySystem([quality, service], tip, rules)


def make_bird_classifier(**options):
    mass = fw.Variable.even("mass", (3000, 6000))
    island = fw.Variable.categorical("island", ["Biscoe", "Dream"])
    bird = fw.Output.categorical("bird", ["Adelie", "Gentoo"], **{"default": "Adelie"} | options)
    rules = [
        (mass["high"] & island["Biscoe"]).then(bird["Gentoo"], weight=0.9),
        mass["low"].then(bird["Adelie"], weight=0.8),
        (~island["Biscoe"]).then(bird["Adelie"], weight=0.3),
    ]
    return fw.FuzzySystem([mass, island], bird, rules)


def make_gaussian_system(
    rules=4, inputs=3, classes=0, delta=0.0, floor=0.0, offset=0.0, **settings
):
    rng = np.random.default_rng(0)
    sigmas = rng.uniform(0.5, 2, (rules, inputs))
    arrays = fw.GaussianRules(
        [f"x{i}" for i in range(inputs)],
        np.tile([offset - 3, offset + 3], (inputs, 1)),
        offset + rng.normal(size=(rules, inputs)),
        sigmas * (1 + delta),
        rng.normal(size=(rules, classes or 1, inputs + 1)),
        lower_sigmas=sigmas * (1 - delta) if delta else None,
        floor=floor,
    )
    output = fw.Variable.categorical("y", range(classes)) if classes else fw.Variable("y", (-9, 9))
    return fw.FuzzySystem.from_gaussians(arrays, output, **settings)


def convert_to_type2(system, kind=fw.IntervalSet, height=0.6):
    for name, variable in {**system.inputs, **system.outputs}.items():
        if not variable.levels:
            sets = {key: kind(fw.Scaled(s, height), s) for key, s in variable.sets.items()}
            system = system.with_sets(name, sets)
    return system


def make_tsukamoto_system():
    a = make_two_set_variable("a")
    out = fw.Output("o", (0, 8), {"down": fw.Ramp(8, 0), "up": fw.SShape(2, 6)}, kind="tsukamoto")
    return fw.FuzzySystem(a, out, [a["lo"].then(out["down"]), a["hi"].then(out["up"])])


def make_scorecard(output):
    """Return an additive system with a group of levels, `IS missing` and inputs of 0 or 1 sets."""
    income = fw.Variable("income", (0, 100), {"low": fw.Ramp(50, 10), "high": fw.Ramp(40, 90)})
    age, debt = fw.Variable("age", (18, 80), {"young": fw.Ramp(40, 20)}), fw.Variable("debt")
    home = fw.Variable.categorical("home", ["owner", "rent", "parents", "other"])
    antecedents = [
        income["low"],
        income["high"] & ~age["young"],
        (home["rent"] | home["other"]) & age["young"],
        income["missing"] | debt["missing"],
        ~(home["rent"] | home["parents"]),
    ]
    labels = output.levels if len(output.levels) > 2 else [None]
    rules = [
        antecedent.then(output.adds(points, labels[index % len(labels)]))
        for index, (antecedent, points) in enumerate(
            zip(antecedents, [1.5, -2, 0.75, 3, -0.5], strict=True)
        )
    ]
    return fw.FuzzySystem([income, age, home, debt], output, rules, and_="product")


def make_calibrated_vote():
    """Return a calibrated vote with `IS missing` and `OTHERWISE`."""
    system = make_bird_classifier(
        default=None, calibration=fw.Calibration((0.2, 0), (2, 3), (0.5, 0.5))
    )
    mass, bird = system.inputs["mass"], system.output
    fallback = fw.Rule(fw.Otherwise(), bird["Adelie"], 0.3)
    rules = [*system.rules[:2], mass["missing"].then(bird["Gentoo"], weight=0.6), fallback]
    return fw.FuzzySystem(system.inputs, bird, rules)


RISK = fw.Output.categorical("risk", ["good", "bad"], kind="additive", intercept=-0.25)
GRADE = fw.Output.categorical("grade", ["A", "B", "C"], kind="additive", intercept=(0, 0.2, -0.1))
RATE = fw.Output("rate", (0, 10), kind="additive", intercept=4)

EVERY_KIND = {
    "mamdani": make_tipper(),
    "bisector": make_tipper(defuzzifier="bisector"),
    "mom": make_tipper(defuzzifier="mom"),
    "larsen": make_tipper(implication="product", aggregation="probor"),
    "interval mamdani": convert_to_type2(make_tipper()),
    "general mamdani": convert_to_type2(make_tipper(reduction="nie-tan"), fw.GeneralSet),
    "tsukamoto": make_tsukamoto_system(),
    "vote": make_bird_classifier(),
    "summed vote": make_bird_classifier(aggregation="sum"),
    "general vote": convert_to_type2(make_bird_classifier(), fw.GeneralSet),
    "tsk": make_gaussian_system(),
    "htsk classes": make_gaussian_system(classes=3, normalization="htsk"),
    "logtsk floored": make_gaussian_system(floor=0.05, normalization="log"),
    "interval tsk": make_gaussian_system(delta=0.3),
    "calibrated vote": make_calibrated_vote(),
    "additive": make_scorecard(RATE),
    "additive two classes": make_scorecard(RISK),
    "additive classes": make_scorecard(GRADE),
    "interval additive": convert_to_type2(make_scorecard(RISK)),
}


def sample_rows(system, count=60, seed=0):
    rng = np.random.default_rng(seed)
    columns = [
        rng.choice(v.level_array, count) if v.levels else rng.uniform(*v.range, count)
        for v in system.inputs.values()
    ]
    return np.array(columns, dtype=object if system.schema.levels else float).T
