"""The options that every verb takes."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import TypedDict

from .. import checks
from ..engine import Machine
from ..engine.devices.remote import DaskClient, checked_executor

MOST_THREADS = 1024


class RunOptions(TypedDict, total=False):
    """`simulate` says what each means."""

    runs: int | None
    seed: int | None
    threads: int | None
    progress: bool | None
    checkpoint: str | os.PathLike[str] | None
    executor: Executor | DaskClient | None
    device: str
    debug: bool


def machine_for(options: Mapping[str, object]) -> Machine:
    """From the options that say how to run."""
    threads = options.get("threads")
    progress = options.get("progress")
    device = checks.choice("device", options.get("device", "cpu"), "cpu", "cuda")
    if device == "cuda" and options.get("executor") is not None:
        raise ValueError("executor does not work with device='cuda': workers use their processors")
    debug = checks.flag("debug", options.get("debug", False))
    if debug and (device == "cuda" or options.get("executor") is not None):
        raise ValueError("debug=True runs your code in this interpreter, so it takes no executor and no GPU")
    if debug and progress is None:
        progress = False  # a bar would write over the debugger's prompt
    return Machine(
        threads=None if threads is None else checks.whole("threads", threads, 1, MOST_THREADS),
        progress=None if progress is None else checks.flag("progress", progress),
        device=device,
        executor=checked_executor(options.get("executor")),
        debug=debug,
    )
