"""The progress bar, and the switch that stops threads."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Never

from numba.core import event

if TYPE_CHECKING:
    from tqdm import tqdm

DELAY = 0.7  # seconds before a bar appears unasked


class Stopped(Exception):
    """Ends a thread's work once the study has failed or been interrupted."""


class Progress:
    def __init__(self, steps: int | None, wanted: bool | None, unit: str = "steps") -> None:
        """`steps` is None for work of unknown length."""
        watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self.shown = watched if wanted is None else wanted
        self.due = time.monotonic() + (0 if wanted else DELAY)
        self.steps = steps
        self.unit = unit
        self.done = 0
        self.task = ""
        self.stopped = False
        self.lock = threading.Lock()
        self.bar: tqdm[Never] | None = None

    def heed(self, steps: int = 0) -> None:
        """For work whose steps are counted elsewhere."""
        if self.stopped:
            raise Stopped

    def report(self, steps: int) -> None:
        self.heed()
        if self.shown:
            with self.lock:
                self.done += steps
                self._draw()

    def _draw(self) -> None:
        if self.bar is None and time.monotonic() >= self.due:
            from tqdm import tqdm

            self.bar = tqdm(
                desc=self.task,
                total=self.steps,
                initial=self.done,
                unit=f" {self.unit}",
                unit_scale=self.steps is not None,
                leave=False,
                miniters=0,
            )
        if self.bar is not None:
            self.bar.desc = self.task
            self.bar.update(self.done - self.bar.n)

    def compiling(self, number: int, count: int) -> AbstractContextManager[None]:
        return self.doing(f"compiling {number} of {count}")

    @contextmanager
    def doing(self, task: str) -> Iterator[None]:
        """Meanwhile the bar's clock ticks each time that Numba starts on a function."""
        self.task = task
        with event.install_listener("numba:compile", _Ticker(self)):
            yield
        self.task = ""

    def close(self) -> None:
        with self.lock:
            self.stopped = True
            self.shown = False
            if self.bar is not None:
                self.bar.close()


class _Ticker(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self.progress = progress

    def on_start(self, _: object) -> None:
        self.progress.report(0)

    on_end = on_start
