"""Policies and step-size rules. To add one, write its file and list it here."""

from .batched import Batched, unwrapped
from .bayes_ucb import BayesUCB
from .contextual import Caller, ContextualPolicy, caller_for
from .ebtci import EBTCI
from .epsilon_greedy import EpsilonGreedy
from .exp3 import Exp3
from .explore_then_commit import ExploreThenCommit
from .gamma_thompson import GammaThompson
from .gaussian_thompson import GaussianThompson
from .glr_klucb import GLRKLUCB
from .gradient import Gradient
from .imed import IMED
from .kllucb import KLLUCB
from .klucb import KLUCB
from .linear import LinearGreedy, LinearThompson, LinUCB, SquareCB
from .logistic_thompson import LogisticThompson
from .moss import MOSS
from .policy import Policy, checked_arm
from .sequential_halving import SequentialHalving
from .softmax import Softmax
from .steps import ConstantStep, PolynomialStep, SampleAverage, StepRule, UnbiasedStep
from .successive_rejects import SuccessiveRejects
from .t3c import T3C
from .thompson import BetaPolicy, Thompson
from .top_two import TopTwoThompson
from .track_and_stop import TrackAndStop
from .tsallis import TsallisINF
from .ucb import UCB
from .uniform import Uniform
from .variance import UCBV, UCBTuned
from .weighing import WeighingPolicy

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
    "successive-rejects": SuccessiveRejects,
    "sequential-halving": SequentialHalving,
    "kl-lucb": KLLUCB,
    "track-and-stop": TrackAndStop,
    "eb-tci": EBTCI,
    "t3c": T3C,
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
