"""`Review`: scores, calibration, the decision threshold, effects, subgroups and baselines."""
