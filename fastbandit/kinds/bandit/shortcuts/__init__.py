"""Quicker ways to play Thompson sampling, with the same distribution. `choice` says when each is taken."""
