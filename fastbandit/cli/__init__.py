"""The `fastbandit` command: it gathers the kinds' commands, and adds those that serve them all."""

from .commands import main

__all__ = ["main"]
