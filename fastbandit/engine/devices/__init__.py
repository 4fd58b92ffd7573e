"""Where stretches of runs are played: on this processor, on a GPU, or on an executor's workers."""
