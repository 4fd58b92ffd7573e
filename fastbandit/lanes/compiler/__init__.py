"""What teaches Numba about lanes and parts: the only place that knows its internals, or LLVM."""
