"""The search's empirically tuned constants. Changing any of them changes seeded fits."""

import numpy as np

# Surrogate loss
VOTE_EPSILON = np.float32(0.025)  # added to vote totals, so that weak coverage counts as an error
MAX_TIE_EXCESS = 0.05  # tie_error rises from 0.5 (two classes) by up to this (many classes)
SLOPE_ROW_COUNT = 700  # effective row count at which margin_slope is 2
SLOPE_RANGE = (1.2, 6)  # bounds of margin_slope: few rows need wide margins
HINGE_SHARE = np.float32(0.4)  # share of the squared hinge in a classifier's row loss
HINGE_ROW_COUNT = 400  # effective row count above which the hinge_slope of summed votes rises
MAX_HINGE_SLOPE = 2.5  # with a lower one, similar rules are added to exceed the weight limit of 1
MAX_MEAN_SHARE = 0.9  # mean_share rises from 0 (two classes) towards this (many classes)
LEVERAGE_PENALTY = 50.0  # leverage_penalty times the effective row count
RIDGE = 1e-4  # relative increase of the Gram diagonal when constants are solved
SEARCH_TOLERANCE = 1e-3  # on the standardised constants, in the local search
SCORING_TOLERANCE = 1e-6  # the same in the exact fitness

# Penalties of the local search
REFERENCE_SIZE_PENALTY = 0.03  # below this size_penalty, regularisation scales linearly to 0
NOISE_PENALTY = {"vote": 7.0, "sugeno": 7.5, "mamdani": 7.0}  # per condition, times 1 / rows
MIN_NOISE_ROW_COUNT = 50  # lower bound of that row count, so that tiny datasets get rules
CLASS_STEEPNESS_PENALTY = 3.0  # for narrowing a slope by a factor e, in noise penalties
VALUE_STEEPNESS_PENALTY = 6.0  # the same in regression
WINSORIZED_ROW_COUNT = 10  # rows at each end of a regression target that may be clipped
MAX_RULE_PENALTY = 0.15  # penalty of a one-condition rule at the compact end of a Pareto front
MIN_PENALTY_MULTIPLIER = 1.2  # penalty_multiplier at its accurate end
MULTIPLIER_SKEW = 3  # an exponent that concentrates the initial multipliers at that end
FIRST_CONDITION_DISCOUNT = 0.95  # a vote's first condition has a smaller penalty, by this share
CLASS_NEGATION_SURCHARGE = 0.3  # extra penalty of a negated condition, in conditions
VALUE_NEGATION_SURCHARGE = 1.0  # the same in regression

# Constraints on a learned rule
MIN_CLASS_SUPPORT = 5  # sum of its firing strengths over the rows of its class
MIN_VALUE_SUPPORT = 12  # the same over all rows, in regression
MAX_SUPPORT_SHARE = 0.1  # caps both at this share of those rows, so that tiny datasets get rules

# Calibration
PSEUDO_ROWS_PER_CONDITION = 1.0  # label smoothing, in rows that follow the class priors
DEVIANCE_PER_CONDITION = 2.0  # training deviance that a condition removes by fitting noise
MIN_SHRINKAGE_FACTOR = 0.2  # lower bound of the resulting factor on the slopes
CALIBRATION_RIDGE = 0.01  # precision of a Gaussian prior on each coefficient

# Local search effort
POPULATION_SIZE = 4  # the default population_size
INITIAL_SWEEP_COUNTS = {"vote": 24, "sugeno": 16, "mamdani": 24}  # for the initial population
OFFSPRING_SWEEP_COUNTS = {"vote": 6, "sugeno": 2, "mamdani": 10}  # sweeps for an offspring
MIN_SUBSAMPLE_SIZE = 4096  # datasets with more distinct rows are subsampled each generation
SUBSAMPLE_DIVISOR = 8  # a subsample has at least 1 / this of the rows
MAX_FAILED_INSERTIONS = 3  # failed attempts to add a rule, per sweep

# The local search and the scoring on a torch device
TENSOR_POPULATION_SIZE = 8  # the default population_size
TENSOR_INITIAL_SWEEP_COUNT = 64  # sweeps for a member of the initial population
TENSOR_OFFSPRING_SWEEP_COUNT = 24  # sweeps for an offspring
MIN_TENSOR_EFFORT = 1 / 3  # both shrink with the rows of a sweep, down to this share
TENSOR_SUBSAMPLE_SIZE = 16_384  # rows of a sweep
TENSOR_NOISE_ROW_COUNT = 57_344  # rows in the noise penalty; more, since each sweep has new ones
SELECTION_SAMPLE_SIZE = 65_536  # rows on which offspring are ranked
MAX_TENSOR_SCANNED_CONDITIONS = 64  # conditions whose degrees a sweep tabulates
TENSOR_SCAN_PROBABILITY = 0.9  # probability that a rule considers one of those
MIN_VERIFIED_RULE_COUNT = 3  # proposals that a sweep evaluates exactly, or a tenth of the rules
TENSOR_MIN_INITIAL_WEIGHT = 0.12  # a new rule's weight is drawn log-uniformly from [this, 1]
TENSOR_WEIGHT_TRIAL_COUNT = 3  # weights that are tried for each proposed rule
KNOT_STEP = 1.0  # the first gradient step of a knot, in grid points
WEIGHT_STEP = 0.12  # the same for the logarithm of a weight

# Knot move
CLASS_KNOT_PROBABILITY = 0.7  # probability that a sweep tries to move a given knot
VALUE_KNOT_PROBABILITY = 0.8  # the same in regression, where R2 is more sensitive to knots
MAX_KNOT_STEP = 0.4  # as a fraction of the grid's points
KNOT_TEMPERATURE_SCALE = 0.3  # temperature of a knot move, relative to a rule move

# Rule move
RESTART_PROBABILITY = 0.15  # probability that an existing rule is regrown from no conditions
MIN_INITIAL_WEIGHT = 0.3  # a new rule's weight is drawn uniformly from [this, 1]
MIN_SCANNED_CONDITIONS = 24  # conditions compared per slot, plus an eighth of those allowed
SEED_TOURNAMENT_SIZE = 8  # random rows that compete to be a new rule's seed row
MIN_SEED_DEGREE = 0.3  # degree that a new rule's conditions must reach on its seed row
FINAL_OPTIMISM = 0.3  # upper bound of `optimism` for a rule's last condition; else it is 1
CLASS_NEGATION_PROBABILITY = 0.5  # probability that a scan for a condition includes negated ones
VALUE_NEGATION_PROBABILITY = 0.3  # the same in regression
INITIAL_OTHERWISE_WEIGHT = 0.01  # low, so that it changes few decisions of the initial rules

# Crossover and mutation
CROSSOVER_PROBABILITY = 0.5  # probability that an offspring gets rules from its second parent
MAX_CROSSOVER_RULES = 3  # rules copied, unless a whole class is
CLASS_CROSSOVER_PROBABILITY = 0.5  # probability that all rules of one class are copied
MEAN_DELETED_RULES = 0.6  # Poisson mean of the rules that a mutation deletes
KNOT_RESAMPLE_PROBABILITY = 0.3  # probability that an unused partition gets random knots
WEIGHT_DECAY_PROBABILITY = 0.1  # probability that a mutation scales all weights down
WEIGHT_DECAY_PERCENT = 80  # the scale that it applies
MULTIPLIER_SIGMA = 0.6  # standard deviation of the step of log(penalty_multiplier)
CLASS_SIZE_EXPONENTS = (0, 1 / 6, 1 / 3, 1 / 2)  # initial class factors: class size to these powers
CLASS_FACTOR_DECAY = 0.9  # shrinkage of the log class factors per mutation
CLASS_FACTOR_SIGMA = 0.1  # standard deviation of their step
CUSTOM_LOSS_SIGMA = 0.3  # the same with a custom loss, which reaches the local search only so
PARETO_POPULATION_FACTOR = 3  # NSGA-II keeps this many times population_size parents
PARETO_OFFSPRING_FACTOR = 2  # likewise its offspring, which are spread over the whole front

# Search space
GRID_STEP_COUNT = 32  # quantile intervals in a variable's grid of knot positions
GRID_TAIL = 0.005  # share of the row importance beyond each end of that grid
HEIGHT_STEP = 0.1  # resolution of the height of a type-2 set's lower bound
MAX_HEIGHT_STEPS = 8  # steps by which that height may fall below 1
MIN_LEVEL_SHARE = 1 / 4000  # share of the row importance that a level needs to be a condition
MIN_NEGATED_LEVEL_SHARE = 0.05  # the same for IS NOT, which on a rare level is nearly always true
