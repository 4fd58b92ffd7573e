"""LinUCB as the manual writes it."""

import math

import fastbandit as fb


class OwnLinUCB(fb.ContextualPolicy):
    alpha: float = 1.0

    inverses = fb.Array(float, ("arms", "features", "features"))
    weights = fb.Array(float, ("arms", "features"))
    gain = fb.Array(float, "features")
    indices = fb.PerArm(float)

    def start(self):
        for arm in range(self.arms):
            for feature in range(self.features):
                self.inverses[arm, feature, feature] = 1

    def choose(self, step, context):
        for arm in range(self.arms):
            width = math.sqrt(fb.quadratic(self.inverses[arm], context))
            self.indices[arm] = fb.dot(self.weights[arm], context) + self.alpha * width
        return self.random.argmax(self.indices)

    def learn(self, arm, reward, context):
        fb.multiply(self.inverses[arm], context, self.gain)
        share = 1 / (1 + fb.dot(self.gain, context))
        fb.add_scaled(self.weights[arm], self.gain, share * (reward - fb.dot(self.weights[arm], context)))
        fb.add_outer(self.inverses[arm], self.gain, -share)
