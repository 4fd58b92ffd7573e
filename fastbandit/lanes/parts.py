"""The one protocol. Policies, environments, rules, samplers, streams and processes are all parts."""

import copy
import dataclasses
import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np
from numba import float64, int64

from ..checks import Default

_NO_DEFAULT = dataclasses.MISSING


class Variable(NamedTuple):
    """The declaration of a part's state."""

    dtype: Any
    initial: Any
    per_arm: bool = False
    per_run: bool = True
    lasting: bool = True
    buffer: bool = False


def _dtype(dtype: Any) -> Any:
    """Masks are not stored, so a `bool` is kept as 0 or 1."""
    dtype = {float: float64, int: int64, bool: int64}.get(dtype, dtype)
    if getattr(dtype, "bitwidth", None) not in (32, 64):
        raise TypeError(f"a variable holds float, int or bool, not {dtype!r}; its first value comes second")
    return dtype


def PerRun(dtype: Any = float, initial: float = 0) -> Any:
    """Declare one number for each run."""
    return Variable(_dtype(dtype), initial)


def PerArm(dtype: Any = float, initial: Any = 0) -> Any:
    """Declare one number for each arm of each run. `initial` is one number, or one for each arm."""
    return Variable(_dtype(dtype), initial, per_arm=True)


def Scratch(dtype: Any = float) -> Any:
    """Declare room for one number for each arm, which is written before it is read in every step."""
    return Variable(_dtype(dtype), 0, per_arm=True, lasting=False)


def Buffer() -> Any:
    """Declare rows of floats for each run, as many as `prepare` says. They start with anything in them."""
    return Variable(float64, 0, lasting=False, buffer=True)


def PerBlock(dtype: Any) -> Any:
    """Declare a plain number that is bound to be the same in every run."""
    return Variable(_dtype(dtype), 0, per_run=False)


def Prepared() -> Any:
    """Declare a value that `prepare` supplies."""
    return None


def _refuse_assignment(part: "Part", name: str, value: Any) -> None:
    raise dataclasses.FrozenInstanceError(
        f"cannot set {name!r}: a {type(part).__name__} is immutable. Parameters are annotated in the class,"
        " and state is declared there with PerRun or PerArm"
    )


def _adopt_new_defaults(cls: Any) -> None:
    """Let `epsilon = 0.9` in a subclass change a default. Dataclasses heed only annotated names."""
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        name = field.name
        default = inspect.getattr_static(cls, name, _NO_DEFAULT)
        if default is field.default or field.default_factory is not _NO_DEFAULT:
            continue
        if isinstance(default, Variable) or hasattr(default, "__get__"):
            raise TypeError(f"{cls.__name__}.{name} is a parameter of its base class: choose another name")
        if cls.own_init and cls.__init__.__module__.startswith("fastbandit.") and "__init__" not in vars(cls):
            raise TypeError(f"{cls.__name__}.{name} would be ignored: pass it as an argument, {name}=...")
        setattr(cls, name, default)
        cls.__annotations__.setdefault(name, field.type)


def _can_change(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable or value.base is not None
    return isinstance(value, list | dict | set)


def _own_copy(value: Any) -> Any:
    copied = copy.deepcopy(value)
    if isinstance(copied, np.ndarray):
        copied.flags.writeable = False
    return copied


@dataclass_transform(frozen_default=True)
class Part:
    """An immutable description of something that a kernel runs.

    An annotated name is a parameter: an argument of the constructor, and a run-time value in the kernel.
    `PerRun` and `PerArm` declare state. Either may be another part. A method is compiled when a kernel calls
    it: on lanes if its class is declared with `lanes=True`, else on plain numbers, one run at a time.
    """

    on_lanes: ClassVar[bool] = True
    wraps: ClassVar[str] = ""  # a member whose streams are keyed as if it stood in this part's place
    own_init: ClassVar[bool] = False
    always_shown: ClassVar[tuple[str, ...]] = ()  # parameters that print even at their defaults

    if TYPE_CHECKING:

        @property
        def arms(self) -> int:
            """Compiled code sees it on every part."""

    def __init_subclass__(cls, lanes: bool = False) -> None:
        cls.on_lanes = lanes
        for name, value in dict(vars(cls)).items():
            if isinstance(value, Variable):  # `count: int = PerRun(int)` is state, not a parameter
                cls.__annotations__.pop(name, None)
        _adopt_new_defaults(cls)
        cls.own_init = cls.own_init or "__init__" in vars(cls)
        dataclasses.dataclass(frozen=True, repr=False, eq=False, init=not cls.own_init)(cls)
        cls.__setattr__ = _refuse_assignment  # type: ignore[method-assign, assignment]

    def __post_init__(self) -> None:
        cleaned = self.validate()
        for name, value in self.parameters().items():
            if name not in cleaned and _can_change(value):
                vars(self)[name] = _own_copy(value)
        vars(self).update(cleaned)

    def validate(self) -> Mapping[str, Any]:
        """Check the parameters, and return those that are kept in a cleaner form."""
        return {}

    def prepare(self, setting: Any) -> Mapping[str, Any]:
        """Values that depend on the study, by name: for state, its value when a run starts."""
        return {}

    def setting_within(self, setting: Any) -> Any:
        """What the part that this one wraps is told."""
        return setting

    def for_users(self) -> "Part":
        """What stands in this part's place as a member of a user's class."""
        return self

    def parameters(self) -> dict[str, Any]:
        fields: Any = self
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(fields)}

    def recipe(self) -> tuple[str, dict[str, Any]]:
        """The call that builds this: any class method, such as ".random", and the arguments."""
        return "", self.parameters()

    def shown_parameters(self) -> list[str]:
        return [
            f"{name}={show(value)}"
            for name, value in self.parameters().items()
            if name in self.always_shown or not _is_default(value, getattr(type(self), name, _NO_DEFAULT))
        ]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.shown_parameters())})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Part) or type(self) is not type(other):
            return NotImplemented
        return all(map(_same, self.parameters().values(), other.parameters().values()))

    def __hash__(self) -> int:
        values = self.parameters().values()
        return hash((type(self), *(value for value in values if isinstance(value, int | float | Part))))

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # pickle forgets this
        vars(self).update(state)


def show(value: Any) -> str:
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(default, Default):  # stating it means something else, even at the same value
        return isinstance(value, Default)
    return _same(value, default)


def _same(x: Any, y: Any) -> bool:
    return bool(np.array_equal(x, y) if isinstance(x, np.ndarray) or isinstance(y, np.ndarray) else x == y)
