"""Policies and step-size rules. To add one, write its file and list it here."""

from .batched import Batched, unwrapped
from .bayes_ucb import BayesUCB
from .contextual import Caller, ContextualPolicy, caller_for
from .epsilon_greedy import EpsilonGreedy
from .exp3 import Exp3
from .explore_then_commit import ExploreThenCommit
from .gamma_thompson import GammaThompson
from .gaussian_thompson import GaussianThompson
from .glr_klucb import GLRKLUCB
from .gradient import Gradient
from .imed import IMED
from .klucb import KLUCB
from .linear import LinearGreedy, LinearThompson, LinUCB, SquareCB
from .logistic_thompson import LogisticThompson
from .moss import MOSS
from .policy import Policy, checked_arm
from .softmax import Softmax
from .steps import ConstantStep, PolynomialStep, SampleAverage, StepRule, UnbiasedStep
from .thompson import BetaPolicy, Thompson
from .top_two import TopTwoThompson
from .tsallis import TsallisINF
from .ucb import UCB
from .uniform import Uniform
from .variance import UCBV, UCBTuned

# By the names that the command takes. The contract tests and the benchmarks go through all of them.
POLICIES: dict[str, type[Policy]] = {
    "thompson": Thompson,
    "gaussian-thompson": GaussianThompson,
    "gamma-thompson": GammaThompson,
    "top-two-thompson": TopTwoThompson,
    "epsilon-greedy": EpsilonGreedy,
    "ucb": UCB,
    "ucb-tuned": UCBTuned,
    "ucb-v": UCBV,
    "bayes-ucb": BayesUCB,
    "kl-ucb": KLUCB,
    "glr-kl-ucb": GLRKLUCB,
    "imed": IMED,
    "moss": MOSS,
    "gradient": Gradient,
    "softmax": Softmax,
    "exp3": Exp3,
    "tsallis-inf": TsallisINF,
    "explore-then-commit": ExploreThenCommit,
    "uniform": Uniform,
    "lin-ucb": LinUCB,
    "linear-thompson": LinearThompson,
    "linear-greedy": LinearGreedy,
    "square-cb": SquareCB,
    "logistic-thompson": LogisticThompson,
}
RULES: dict[str, type[StepRule]] = {
    "sample-average": SampleAverage,
    "constant-step": ConstantStep,
    "unbiased-step": UnbiasedStep,
    "polynomial-step": PolynomialStep,
}
