"""Every setting of a study's parts, defaults included, as text. It needs none of their code."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..storage.archive import SavedProcess
from ..storage.recipes import Encoder, Json
from ..studies import Case, Facts

LONGEST_CALL = 2000  # characters
MOST_NUMBERS = 200  # of an array that is spelt out


def specification(cases: Sequence[Case[Facts]]) -> pd.DataFrame:
    """A row for each environment, and each policy, rule, design or plan: its label, and the whole call."""
    rows = {}
    for case in cases:
        encoded, arrays = _encoded(case)
        arguments = encoded["with"]
        parts = {role: one for role, one in arguments.items() if isinstance(one, dict) and "call" in one}
        for role, part in (parts or arguments).items():  # a user's own process has no parts
            label = case.labels.get(role, "")
            if (role, label) not in rows:
                call = _spelt(part, arrays)
                rows[role, label] = call if len(call) <= LONGEST_CALL else f"{call[:LONGEST_CALL]}…"
    by_role = sorted(rows.items(), key=lambda row: row[0][0] != "environment")
    table = pd.DataFrame(
        [(role, str(label), call) for (role, label), call in by_role], columns=["what", "label", "settings"]
    )
    return table if any(table["label"]) else table.drop(columns="label")


def _encoded(case: Case[Facts]) -> tuple[Json, dict[str, np.ndarray]]:
    if isinstance(case.source, SavedProcess):
        return case.source.encoded, case.source.arrays
    encoder = Encoder()
    return encoder.encode(case.source), encoder.arrays


def _spelt(value: Json, arrays: dict[str, np.ndarray]) -> str:
    match value:
        case {"array": name}:
            array = arrays[name]
            return repr(array.tolist()) if array.size <= MOST_NUMBERS else f"an array of shape {array.shape}"
        case {"call": name, "with": arguments}:
            spelt = (f"{key}={_spelt(item, arrays)}" for key, item in arguments.items())
            return f"{name.rpartition(':')[2]}({', '.join(spelt)})"
        case {"dict": pairs}:
            spelt = (f"{_spelt(key, arrays)}: {_spelt(item, arrays)}" for key, item in pairs[:LONGEST_CALL])
            return f"{{{', '.join(spelt)}}}"
        case {"function": name}:
            return name.rpartition(":")[2]
        case {"tuple": items} | [*items]:
            return f"[{', '.join(_spelt(item, arrays) for item in items[:LONGEST_CALL])}]"
    return repr(value)
