"""Opening a saved result of any kind."""

import os
from typing import Any

from ..storage.archive import read
from ..storage.paths import checked_path
from . import KINDS


def load(path: str | os.PathLike[str]) -> Any:
    """A result that was saved, or a checkpoint with the runs that it has. Tables need no code of yours.

    Args:
        path: Of the file.

    Returns:
        What the verb that made it returns.
    """
    results = {kind.result.kind: kind.result for kind in KINDS}
    standing = read(checked_path("path", path), {name: result.facts for name, result in results.items()})
    if standing.kind not in results:
        raise ValueError(
            f"{path} holds a result of {standing.kind!r}, which this version of fastbandit does not know"
        )
    if not any(standing.statistics):
        raise ValueError(
            f"{path} is the checkpoint of an unfinished study, with no runs yet: make the same call to go on"
        )
    return results[standing.kind](standing)
