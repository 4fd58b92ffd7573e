"""Five policies that see who is looking, and one that does not, on clicks that depend on seven features."""

import numpy as np

import fastbandit as fb

rng = np.random.default_rng(0)
visitors = np.column_stack([np.ones(2000), rng.standard_normal((2000, 7))])  # the ones are an intercept
clicks = fb.Logistic(weights=rng.normal(0, 0.5, (5, 8)), contexts=visitors)
policies = {
    "Thompson, with no context": fb.Thompson(),
    "LinearGreedy": fb.LinearGreedy(epsilon=0.1),
    "SquareCB": fb.SquareCB(),
    "LinearThompson": fb.LinearThompson(noise_sd=0.5),  # about the sd of a click
    "LinUCB": fb.LinUCB(alpha=0.5),
    "LogisticThompson": fb.LogisticThompson(),
}
result = fb.simulate(clicks, policies, horizon=5000, runs=500, seed=1)
print(result.summary()[["policy", "regret", "regret_se", "optimal"]].to_string(index=False))
result.plot.regret().figure.savefig("contexts.png")
