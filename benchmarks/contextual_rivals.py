"""Ten arms and ten features in other libraries, where they are installed. It needs no fastbandit.

Run it on one core, as with `taskset -c 0`. Vowpal Wabbit has no LinUCB, so it plays its SquareCB.
"""

import time

import numpy as np

ARMS, FEATURES = 10, 10
RNG = np.random.default_rng(0)


def one_at_a_time(choose, learn, horizon):
    """Steps a second. Contexts, means and noise are drawn beforehand."""
    contexts = RNG.standard_normal((horizon, FEATURES))
    weights = RNG.standard_normal((FEATURES, ARMS)) / np.sqrt(FEATURES)
    rewards = contexts @ weights + RNG.standard_normal((horizon, 1))
    start = time.perf_counter()
    for context, paid in zip(contexts, rewards, strict=True):
        arm = choose(context)
        learn(arm, paid[arm], context)
    return horizon / (time.perf_counter() - start)


def vowpal_wabbit():
    from vowpalwabbit import Workspace

    model = Workspace("--cb_explore_adf --squarecb -q xa --quiet")
    actions = [f"|a {arm}" for arm in range(ARMS)]
    last = {}

    def choose(context):
        last["shared"] = "shared |x " + " ".join(f"{i}:{value:.6f}" for i, value in enumerate(context))
        last["chances"] = np.array(model.predict([last["shared"], *actions]))
        return min(int(last["chances"].cumsum().searchsorted(RNG.random())), ARMS - 1)

    def learn(arm, reward, context):
        labelled = list(actions)
        labelled[arm] = f"0:{-reward}:{last['chances'][arm]} {actions[arm]}"
        model.learn([last["shared"], *labelled])

    return one_at_a_time(choose, learn, 5000)


def mabwiser():
    from mabwiser.mab import MAB, LearningPolicy

    model = MAB(list(range(ARMS)), LearningPolicy.LinUCB(alpha=1.0))
    model.fit([0], [0.0], [[0.0] * FEATURES])

    def learn(arm, reward, context):
        model.partial_fit([arm], [reward], context[None])

    return one_at_a_time(lambda context: model.predict(context[None]), learn, 1000)


def jax_scan(horizon=10_000, runs=64):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def run(key):
        first, second = jax.random.split(key)
        truth = jax.random.normal(first, (ARMS, FEATURES)) / np.sqrt(FEATURES)

        def step(state, normals):
            inverses, weights = state
            context, noise = normals[:-1], normals[-1]
            gains = inverses @ context
            forms = gains @ context
            guesses = weights @ context
            means = truth @ context
            arm = jnp.argmax(guesses + jnp.sqrt(forms))
            gain = gains[arm] / (1 + forms[arm])
            inverses = inverses.at[arm].add(-jnp.outer(gain, gains[arm]))
            weights = weights.at[arm].add(gain * (means[arm] + noise - guesses[arm]))
            return (inverses, weights), means.max() - means[arm]

        start = jnp.tile(jnp.eye(FEATURES), (ARMS, 1, 1)), jnp.zeros((ARMS, FEATURES))
        return jax.lax.scan(step, start, jax.random.normal(second, (horizon, FEATURES + 1)))[1].sum()

    study = jax.jit(jax.vmap(run))
    keys = jax.random.split(jax.random.key(0), runs)
    study(keys).block_until_ready()
    start = time.perf_counter()
    study(keys).block_until_ready()
    return horizon * runs / (time.perf_counter() - start)


if __name__ == "__main__":
    for library in vowpal_wabbit, mabwiser, jax_scan:
        try:
            rate = max(library() for _ in range(3))
        except ImportError as error:
            print(f"| {library.__name__} | {error} |")
        else:
            print(f"| {library.__name__} | {rate / 1e6:.4f} |")
