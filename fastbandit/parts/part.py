"""The one protocol. Policies, environments, rules, samplers, streams and processes are all parts."""

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from ..checks import Default
from .members import Supplied, Variable
from .outputs import Output
from .setting import Setting
from .users import is_users

if TYPE_CHECKING:
    from .structure import Structure

NO_DEFAULT = dataclasses.MISSING


class Recipe(NamedTuple):
    """The call that builds a part."""

    arguments: dict[str, object]
    constructor: str = ""  # the name of a class method, if it is not the class itself


@dataclass_transform(frozen_default=True)
class Part:
    """An immutable description of something that a kernel runs.

    An annotated name is a parameter: an argument of the constructor, and a run-time value in the kernel.
    `PerRun`, `PerArm` and `Array` declare state. A member may also be another part. A method is compiled
    when a kernel calls it. It is written for plain numbers and lifted onto lanes, unless its class is
    declared with `lanes=True`.

    The library's own hooks start with an underscore, as a named tuple's do, so that every other name is
    free for users. They are called from outside the class.
    """

    _on_lanes: ClassVar[bool] = True
    _has_own_init: ClassVar[bool] = False
    _outputs: ClassVar[tuple[Output, ...]] = ()
    _always_shown: ClassVar[tuple[str, ...]] = ()  # parameters that print even at their defaults
    _sequences: ClassVar[tuple[str, ...]] = ()  # parameters for which `grid` takes a flat list as one value
    _is_long: ClassVar[bool] = False  # whether its code for one arm is too long to spell out for each
    _wraps: ClassVar[str] = ""  # a member whose streams are keyed as if it stood in this part's place

    if TYPE_CHECKING:

        @property
        def arms(self) -> int:
            """Compiled code sees it on every part."""

        @property
        def horizon(self) -> int:
            """Compiled code sees it on every part that is a user's, or is lifted."""

    def __init_subclass__(cls, lanes: bool = False) -> None:
        """With `lanes=True`, the class's methods see a vector of runs in place of each number."""
        cls._on_lanes = lanes
        for name, value in dict(vars(cls)).items():
            if isinstance(value, Variable):  # `count: int = PerRun(int)` is state, not a parameter
                cls.__annotations__.pop(name, None)
        _adopt_new_defaults(cls)
        cls._has_own_init = cls._has_own_init or "__init__" in vars(cls)
        dataclasses.dataclass(frozen=True, repr=False, eq=False, init=not cls._has_own_init)(cls)
        cls.__setattr__ = _refuse_assignment  # type: ignore[method-assign, assignment]

    def __post_init__(self) -> None:
        cleaned = self._validate()
        for name, value in parameters_of(self).items():
            if name not in cleaned and _can_change(value):
                vars(self)[name] = _own_copy(value)
        vars(self).update(cleaned)

    def _validate(self) -> Mapping[str, object]:
        """Check the parameters, and return those that are kept in a cleaner form."""
        return {}

    def _prepare(self, setting: Setting) -> Supplied:
        """A value for each `Prepared` member, and any first values that depend on the study.

        It may also put another part in the place of one that is a parameter.
        """
        return {}

    def _for_plain_code(self) -> "Part":
        """What stands in this part's place within one that is a user's, or is lifted."""
        return self

    def _recorded(self, structure: "Structure") -> tuple[Output, ...]:
        """Its outputs, which may depend on what its members turned out to be."""
        return self._outputs

    def _recipe(self) -> Recipe:
        return Recipe(parameters_of(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(shown_parameters(self).values())})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Part) or type(self) is not type(other):
            return NotImplemented
        return all(map(_same, parameters_of(self).values(), parameters_of(other).values()))

    def __hash__(self) -> int:
        values = parameters_of(self).values()
        return hash((type(self), *(value for value in values if isinstance(value, int | float | Part))))

    def __setstate__(self, state: dict[str, object]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # pickle forgets this
        vars(self).update(state)


def _present_fields(owner: type) -> tuple[dataclasses.Field[Any], ...]:
    """A class that is still being made has only those that it inherits."""
    return dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()


fields_of: Callable[[type], tuple[dataclasses.Field[Any], ...]] = cache(_present_fields)


def parameters_of(part: Part) -> dict[str, object]:
    return {field.name: getattr(part, field.name) for field in fields_of(type(part))}


def shown_parameters(part: Part) -> dict[str, str]:
    """`name=value` for each parameter that the part prints, by name."""
    shown = {}
    for name, value in parameters_of(part).items():
        if name in part._always_shown or not _is_default(value, getattr(type(part), name, NO_DEFAULT)):
            plain = value.tolist() if isinstance(value, np.ndarray) else value
            shown[name] = f"{name}={plain!r}"
    return shown


def _is_default(value: object, default: object) -> bool:
    if isinstance(default, Default):  # stating it means something else, even at the same value
        return isinstance(value, Default)
    return _same(value, default)


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def _refuse_assignment(part: Part, name: str, value: object) -> None:
    raise dataclasses.FrozenInstanceError(
        f"cannot set {name!r}: a {type(part).__name__} is immutable. Parameters are annotated in the class,"
        " and state is declared there with PerRun, PerArm or Array"
    )


def _adopt_new_defaults(cls: type[Part]) -> None:
    """Let `epsilon = 0.9` in a subclass change a default. Dataclasses heed only annotated names."""
    for field in _present_fields(cls):
        default = inspect.getattr_static(cls, field.name, NO_DEFAULT)
        if default is field.default or field.default_factory is not NO_DEFAULT:
            continue
        described = f"{cls.__name__}.{field.name}"
        if isinstance(default, Variable) or hasattr(default, "__get__"):
            raise TypeError(f"{described} is a parameter of its base class: choose another name")
        if cls._has_own_init and not is_users(cls.__init__):
            raise TypeError(f"{described} would be ignored: pass it as an argument, {field.name}=...")
        setattr(cls, field.name, default)
        cls.__annotations__.setdefault(field.name, field.type)


def _can_change(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable or value.base is not None
    return isinstance(value, list | dict | set)


def _own_copy(value: object) -> object:
    copied = copy.deepcopy(value)
    if isinstance(copied, np.ndarray):
        copied.flags.writeable = False
    return copied


class Apart(Part):
    """Plain code whose runs seldom take the same path. It is not lifted, and each run has its own memory."""

    _is_inlined: ClassVar[bool] = False  # whether its methods are so short that a call would cost too much
