"""Getting a job to workers. Its large arrays travel only to a worker that says it lacks them."""

import hashlib
import os
import pickle
import secrets
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple, TypeVar

from ...parts import Part, is_users, parameters_of
from ..jobs import Job
from .cpu import CpuPlayer, cpu_player

T = TypeVar("T")

LARGE = 2**16  # bytes
REMEMBERED = 4  # the players, and the large pieces, that a worker keeps

_IMPORT = secrets.token_hex(8)
_lock = threading.Lock()
_pieces: dict[str, bytes] = {}
_players: dict[str, CpuPlayer] = {}


def process_name() -> str:
    """Tells this process from any other, on any machine."""
    return f"{_IMPORT} {os.getpid()}"


class Parcel(NamedTuple):
    name: str
    sender: str  # a process's name
    digests: tuple[str, ...]  # of its pieces: a pickle, and then the arrays that it refers to
    pieces: dict[str, bytes]  # those that are enclosed

    def without_large_pieces(self) -> "Parcel":
        return self._replace(pieces={key: piece for key, piece in self.pieces.items() if len(piece) < LARGE})


def packed(job: Job, runs: int) -> Parcel:
    """Users' classes travel whole, since a worker may have no way to import them."""
    import cloudpickle

    arrays: list[bytes] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes >= LARGE:
            arrays.append(buffer.raw().tobytes())
        return buffer.raw().nbytes < LARGE

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {module for module in _users_modules(job.process) if module.__name__ not in registered}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        contents = job.process, job.marks, job.seed, job.detailed, job.code, runs
        pieces = [cloudpickle.dumps(contents, protocol=5, buffer_callback=is_small), *arrays]
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    digests = tuple(hashlib.sha256(piece).hexdigest() for piece in pieces)
    return Parcel(secrets.token_hex(16), process_name(), digests, dict(zip(digests, pieces, strict=True)))


def _users_modules(value: object) -> Iterator[ModuleType]:
    if isinstance(value, Part):
        owners: list[object] = list(type(value).__mro__[:-1])
        for inner in parameters_of(value).values():
            yield from _users_modules(inner)
    else:
        owners = [value] if callable(value) else []
    for owner in owners:
        if is_users(owner) and owner.__module__ in sys.modules:
            yield sys.modules[owner.__module__]


def unpacked(parcel: Parcel) -> CpuPlayer | None:
    """On a worker: the job's player, or None if some of its pieces have yet to come."""
    with _lock:
        if parcel.name not in _players:
            pieces = _pieces | parcel.pieces
            if not pieces.keys() >= set(parcel.digests):
                return None
            for digest in parcel.digests:
                if len(pieces[digest]) >= LARGE:
                    _remember(_pieces, digest, pieces[digest])
            _remember(_players, parcel.name, _player(*(pieces[digest] for digest in parcel.digests)))
        return _players[parcel.name]


def _remember(memory: dict[str, T], key: str, value: T) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > REMEMBERED:
        del memory[next(iter(memory))]


def _player(pickled: bytes, *arrays: bytes) -> CpuPlayer:
    process, marks, seed, detailed, code, runs = pickle.loads(pickled, buffers=arrays)
    job = Job(process, marks, seed, "cpu", detailed)
    if job.code != code:
        raise ValueError(
            "a worker has another fastbandit, another Python, or other values in a module that your code"
            " reads, and would give other numbers"
        )
    return cpu_player(job, runs)
