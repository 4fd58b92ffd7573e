"""Calibrate the three-arm design from the README of the R package adaptr, and then find its power."""

import fastbandit as fb

design = fb.Design(
    looks=range(300, 2001, 100), lag=100, floor=0.2, equivalence=(0.05, 0.9), higher_is_better=False
)
scenarios = {"no difference": fb.Bernoulli([0.25] * 3), "differences": fb.Bernoulli([0.25, 0.20, 0.30])}

calibrated = fb.calibrate(scenarios["no difference"], design, target=0.05, seed=1)
print("superiority threshold:", calibrated.superiority)

result = fb.trial(scenarios, {"calibrated": calibrated}, runs=20_000, seed=2)
print(result.summary()[["environment", "sample_size", "power", "false_positive", "equivalence"]])
result.plot().savefig("adaptive_trial.png")
