"""What trials and campaigns share: subjects come in stages, are split by shares, and are heard of late."""

from .ledger import Ledger
from .shares import Shares, check_floor, spread

MOST_ARMS = 1000
STAGE_WORK = 500  # for each arm
STAGE_STEPS = 256  # what a stage counts as, between chances to stop the study
