"""Policies and step-size rules. To add one, write its file and list it here."""

from .batched import Batched, unwrapped
from .epsilon_greedy import EpsilonGreedy
from .exp3 import Exp3
from .explore_then_commit import ExploreThenCommit
from .gamma_thompson import GammaThompson
from .gaussian_thompson import GaussianThompson
from .gradient import Gradient
from .imed import IMED
from .klucb import KLUCB
from .moss import MOSS
from .policy import Policy, checked_arm
from .steps import ConstantStep, PolynomialStep, SampleAverage, StepRule, UnbiasedStep
from .thompson import BetaPolicy, Thompson
from .top_two import TopTwoThompson
from .ucb import UCB
from .uniform import Uniform

# By the names that the command takes. The contract tests and the benchmarks go through all of them.
POLICIES: dict[str, type[Policy]] = {
    "thompson": Thompson,
    "gaussian-thompson": GaussianThompson,
    "gamma-thompson": GammaThompson,
    "top-two-thompson": TopTwoThompson,
    "epsilon-greedy": EpsilonGreedy,
    "ucb": UCB,
    "kl-ucb": KLUCB,
    "imed": IMED,
    "moss": MOSS,
    "gradient": Gradient,
    "exp3": Exp3,
    "explore-then-commit": ExploreThenCommit,
    "uniform": Uniform,
}
RULES: dict[str, type[StepRule]] = {
    "sample-average": SampleAverage,
    "constant-step": ConstantStep,
    "unbiased-step": UnbiasedStep,
    "polynomial-step": PolynomialStep,
}
