"""Defaults that the functions and the command line share."""

MODEL = "slob"  # of a simulation
MARKET_MODEL = "svlob"  # of a calibration to market data
# Results of version 0.1 lack these values of the book models, which were all zero then.
OFF_UNLESS_STORED = ("log", "centred", "bounce", "stale")
METHOD = "pmc"
EXACT_METHOD = "tempering"  # for a model that has a likelihood
DISTANCE = "learned"
PARTICLES = 1000
SIMULATIONS_PER_PARTICLE = 200
EVALUATIONS_PER_PARTICLE = 200  # of a likelihood, at most
QUANTILE = 0.5
REPLICATES = 1
STARTS = 10
BY = "symbol,day"
TRIALS = 200
EXACT_TRIALS = 50  # of a check of tempering, in which each is a whole calibration
EXACT_TRIAL_PARTICLES = 200
GRID_POINTS = 21
GRID_REPLICATES = 10
IMPACT_DRAWS = 200
IMPACT_REPEATS = 32  # of one set of values
