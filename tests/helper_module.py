"""Helpers that a test's policy calls through their module."""

SCALE = 2.0


def doubled(value):
    return SCALE * value
