"""Users' files and DataFrames, read into environments.

`opening` gets text from `files`, has `layout` find the table in it, and gives its cells as one of `sheets`.
`numbers` reads those, and `tables`, `counts`, `logs` and `labelled` say what they mean.
"""

from .counts import read_counts
from .labelled import read_labelled
from .logs import read_log
from .tables import read_table

__all__ = ["read_counts", "read_labelled", "read_log", "read_table"]
