"""Writing a study and its outcomes to a file, and reading them back."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from .. import checks
from ..engine.jobs import Schema
from ..engine.outcomes import Outcome, Outcomes
from ..engine.recording import checked_record
from ..engine.study import Case, Study
from ..version import __version__
from .recipes import Encoder, decode

FORMAT = 1
ARRAYS = ("moments", "whole_moments", "values", "quantiles", "sample")


class Saved(NamedTuple):
    kind: str  # the verb that made it
    study: Study
    outcomes: Outcomes
    version: str = __version__


class Recipe(NamedTuple):
    """A process as it was saved. It is rebuilt only to play, so tables need none of its code."""

    encoded: Any
    arrays: dict[str, np.ndarray]

    def __call__(self) -> Any:
        return decode(self.encoded, self.arrays)


def checked_path(name: str, path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{name} must be a path, not {checks.brief(path)}")
    if (path := Path(path).expanduser()).is_dir():
        raise ValueError(f"{name} must be a file, and {path} is a folder")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with scratch.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def specification(kind: str, study: Study) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """All that is needed to run the study again, as JSON and the arrays that it names."""
    encoder, cases = Encoder(), []
    for labels, source, facts in study.cases:
        if isinstance(source, Recipe):
            encoder.arrays |= source.arrays
        process = source.encoded if isinstance(source, Recipe) else encoder.encode(source)
        cases.append({"labels": encoder.encode(labels), "facts": encoder.encode(facts), "process": process})
    settings = {name: getattr(study, name) for name in ("horizon", "runs", "seed", "precision", "cap")}
    return {"kind": kind, **settings, "cases": cases}, encoder.arrays | {"record": study.record}


def write(path: Path, saved: Saved) -> None:
    header, arrays = specification(saved.kind, saved.study)
    header = {"format": FORMAT, "fastbandit": saved.version, **header, "outcomes": []}
    for i, outcome in enumerate(saved.outcomes):
        if outcome:
            arrays |= {f"{name}_{i}": getattr(outcome, name) for name in ARRAYS}
        names = "code", "runs", "whole_runs"
        header["outcomes"].append(
            outcome and outcome.schema._asdict() | {n: getattr(outcome, n) for n in names}
        )
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as file:
        savez: Callable[..., None] = np.savez
        savez(file, header=text, **arrays)


def read(path: Path) -> Saved:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            if archive.zip.testzip():
                raise zipfile.BadZipFile
            header = json.loads(archive["header"].tobytes())
            if header["format"] <= FORMAT:
                return _unpacked(header, dict(archive))
    except (FileNotFoundError, PermissionError) as error:
        raise ValueError(f"{path}: cannot read it: {error.strerror}") from None
    except (
        OSError,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise ValueError(f"{path} is damaged, or is not a result saved by fastbandit") from None
    raise ValueError(
        f"{path} has format {header['format']}, from a newer fastbandit ({header.get('fastbandit')}):"
        f" this one reads up to format {FORMAT}"
    )


def _unpacked(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Saved:
    inputs = {name: array for name, array in arrays.items() if name.startswith("array_")}
    cases = tuple(
        Case(decode(case["labels"], {}), Recipe(case["process"], inputs), decode(case["facts"], {}))
        for case in header["cases"]
    )
    horizon, runs, seed, precision, cap = (
        header[name] for name in ("horizon", "runs", "seed", "precision", "cap")
    )
    study = Study(cases, horizon, runs, seed, checked_record(arrays["record"], horizon), precision, cap)
    outcomes: list[Outcome | None] = [None] * len(cases)
    for i, about in enumerate(header["outcomes"]):
        if about:
            names = (tuple(about[name]) for name in ("columns", "totals", "tallies"))
            schema = Schema._make([*names, about["marks"], about["arms"]])
            held = (arrays[f"{name}_{i}"] for name in ARRAYS)
            outcomes[i] = outcome = Outcome(schema, about["code"], about["runs"], about["whole_runs"], *held)
            shapes = outcome.moments.shape, outcome.whole_moments.shape, outcome.values.shape
            if shapes != ((2, schema.cells), (2, schema.cells), (len(schema.totals), outcome.runs)):
                raise ValueError
    return Saved(header["kind"], study, outcomes, header["fastbandit"])
