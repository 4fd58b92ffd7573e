"""What trials and campaigns share: subjects come in stages, are split by shares, and are heard of late."""

from .ledger import Ledger
from .shares import Shares, check_floor, spread
