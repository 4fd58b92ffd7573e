"""Users' files and DataFrames, read into environments.

`files` gives text, `layout` finds the table in it, and `sheets` holds its cells. `numbers` reads those, and
`tables`, `counts` and `logs` say what they mean.
"""

from .counts import read_counts
from .logs import read_log
from .tables import read_table

__all__ = ["read_counts", "read_log", "read_table"]
