"""Garivier and Kaufmann's (2016) mean sample sizes at a risk of 0.1, on their first instance."""

import fastbandit as fb

PUBLISHED = {"Track-and-Stop": 4052, "KL-LUCB": 8437}

arms = fb.Bernoulli([0.5, 0.45, 0.43, 0.4])
policies = {"Track-and-Stop": fb.TrackAndStop(), "KL-LUCB": fb.KLLUCB()}
result = fb.identify(arms, policies, risk=0.1, runs=3000, seed=1)

table = result.summary()[["policy", "sample_size", "sample_size_se", "wrong_winner"]]
print(table.assign(published=table["policy"].map(PUBLISHED)).to_string(index=False))
print(f"T* = {fb.characteristic_time(arms):.2f}")
result.plot().savefig("garivier_kaufmann.png")
