"""The protocol of environments that show a context before each pull."""

from math import inf
from typing import TYPE_CHECKING

from .. import checks
from ..checks import Names
from ..lanes import Lanes, Rows, any_lane, blame, flat, no_answer, read_only
from ..parts import Array, Part, Prepared, Setting, Supplied, Variable, is_users
from ..parts.users import describe, place_of
from .environment import Environment
from .sources import Contexts

MOST_FEATURES = 10**5
MOST_WEIGHTS = 2**26  # arms × features: lanes index 32 runs' worth with 32 bits
ONE_FOR_ALL = ("features",)
ONE_FOR_EACH = ("arms", "features")


class OneVector(Part, lanes=True):
    """All the arms have the same context."""

    def of(self, arm: Lanes, context: Rows) -> Rows:
        return context


class OwnVectors(OneVector, lanes=True):
    """Each arm has its own row."""

    row = Array(float, "features")

    def of(self, arm: Lanes, context: Rows) -> Rows:
        for feature in range(len(self.row)):
            self.row[feature] = context[arm, feature]
        return self.row


class ContextualEnvironment(Environment, lanes=True):
    """Subclass this for an environment of your own with contexts: give it `features` and `show` too.

    `show` fills `self.context`, which the policy then sees, and on which `mean` and `pull` may depend. For a
    row for each arm, with shared weights, declare `context = Array(float, ("arms", "features"))`.

    Attributes:
        features: The length of a context.

    >>> import fastbandit as fb
    >>> class Weather(fb.ContextualEnvironment):
    ...     arms = 2
    ...     features = 1
    ...     def show(self, step):
    ...         self.context[0] = self.random.normal()
    ...     def mean(self, arm, step):
    ...         return self.context[0] if arm == 0 else 0.0
    ...     def pull(self, arm, step):
    ...         return self.random.normal(self.mean(arm, step))
    >>> fb.simulate(Weather(), fb.LinUCB(), horizon=200, seed=1).summary().optimal.item() > 0.8
    True
    """

    if TYPE_CHECKING:

        @property
        def features(self) -> int: ...

    context = Array(float, ONE_FOR_ALL)
    _shown = context  # a copy, which `pull` cannot change before the policy has learned from it
    _vectors = Prepared(OneVector)

    def __init_subclass__(cls, lanes: bool = False) -> None:
        cls._shown = cls.context
        super().__init_subclass__(lanes)

    def show(self, step: int) -> None:
        """Fill `self.context` for this step."""
        raise NotImplementedError

    def _describe(self, setting: Setting) -> Setting:
        _check_declarations(self)
        features = checked_features(setting.arms, self.features)
        shared = self.context.shape == ONE_FOR_EACH
        return setting._replace(features=features, shared=shared, sparse=self._is_sparse())

    def _is_sparse(self) -> bool:
        return False

    def _prepare(self, setting: Setting) -> Supplied:
        return {"_vectors": OwnVectors() if setting.shared else OneVector()}

    def _show(self, step: int) -> Rows:
        no_answer(self, "show", self.show(step))  # type: ignore[func-returns-value]
        cells = flat(self.context)
        shown = flat(self._shown)
        size = 0.0
        for place in range(len(cells)):
            shown[place] = cells[place]
            size += abs(cells[place])
        if any_lane(~(size < inf)):
            blame(self, "show", "show() left NaN or infinity in the context")
        return read_only(self._shown)

    def _context_of(self, arm: Lanes) -> Rows:
        return read_only(self._vectors.of(arm, self._shown))


class BuiltInContexts(ContextualEnvironment, lanes=True):
    """Its numbers were checked when it was made, and it has an `_outcome` of its own."""

    labels: Names
    source: Contexts

    @property
    def arms(self) -> int:
        """How many there are."""
        return len(self.labels)

    @property
    def names(self) -> Names:
        return self.labels

    def _is_sparse(self) -> bool:
        return self.source.is_sparse()

    def _show(self, step: int) -> Rows:
        self.show(step)
        return read_only(self.context)

    def _context_of(self, arm: Lanes) -> Rows:
        return read_only(self._vectors.of(arm, self.context))


def checked_features(arms: int, features: int) -> int:
    features = checks.whole("the number of features", features, 1, MOST_FEATURES)
    checks.whole("arms × features", arms * features, 1, MOST_WEIGHTS)
    return features


def _check_declarations(environment: ContextualEnvironment) -> None:
    owner = type(environment)
    name = owner.__name__
    if not hasattr(environment, "features"):
        raise TypeError(f"{name} must say how long a context is, such as `features = 5`")
    if owner.show is ContextualEnvironment.show:
        raise TypeError(f"{name} needs a method show(self, step), which fills self.context")
    if isinstance(environment, BuiltInContexts) and is_users(owner.show):
        problem = f"{name} cannot change the show() of a built-in: subclass ContextualEnvironment"
        raise TypeError(describe(problem, *place_of(owner.show)))
    context = environment.context
    is_state = isinstance(context, Variable) and context.dtype == ContextualEnvironment.context.dtype
    if not is_state or context.shape not in (ONE_FOR_ALL, ONE_FOR_EACH):
        raise TypeError(
            f"{name}.context must be Array(float, 'features') or Array(float, ('arms', 'features'))"
        )
