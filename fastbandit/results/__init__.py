"""What every result shares: its tables, the pieces of its plots, and the report."""

from .contents import Contents, Section
from .kind import Kind
from .result import Result
from .running import run_study
from .tables import Piece, as_index, means_of
