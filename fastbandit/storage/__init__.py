"""Saved results and checkpoints: one .npz file of arrays and JSON, described in docs/large-studies.md."""
