"""Checks on arguments. Each returns the value in a clean form, or raises an error that names it."""

from .arms import MOST_ARMS, ByName, Names, OneOrEach, Prior, for_each_arm, one_or_each, pair, pairs
from .arrays import array, count_numbers
from .defaults import Default, DefaultNumber, DefaultPair
from .space import memory
from .values import LARGEST, MOST_STEPS, SMALLEST, brief, choice, flag, known, number, whole

__all__ = [
    "LARGEST",
    "MOST_ARMS",
    "MOST_STEPS",
    "SMALLEST",
    "ByName",
    "Default",
    "DefaultNumber",
    "DefaultPair",
    "Names",
    "OneOrEach",
    "Prior",
    "array",
    "brief",
    "choice",
    "count_numbers",
    "flag",
    "for_each_arm",
    "known",
    "memory",
    "number",
    "one_or_each",
    "pair",
    "pairs",
    "whole",
]
