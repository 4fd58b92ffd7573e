"""The plots of trials."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...results.drawing import Plots, as_shares, axes_or_new, finish, overview, series


class TrialPlots(Plots):
    """Each plot takes `ax`, the Axes to draw on. By default it makes a figure."""

    swept_column = "superiority"

    def __call__(self) -> Figure:
        return overview([self.power, self.sample_size], (1, 2), size=(11, 4.5))

    def power(self, ax: Axes | None = None) -> Axes:
        """The share of trials that have stopped for superiority, by the subjects enrolled."""
        ax = axes_or_new(ax)
        for label, rows in series(self.result, self.result.curves()):
            ax.step(rows["sample_size"], rows["superiority"], where="post", marker=".", label=label)
        as_shares(ax)
        return finish(ax, xlabel="subjects enrolled", ylabel="stopped for superiority")

    def sample_size(self, ax: Axes | None = None) -> Axes:
        """The share of trials that end with at most so many subjects."""
        ax = axes_or_new(ax)
        for label, rows in series(self.result, self.result.runs()):
            sizes, counts = np.unique(rows["sample_size"], return_counts=True)
            ax.step([sizes[0], *sizes], [0, *counts.cumsum() / len(rows)], where="post", label=label)
        as_shares(ax)
        return finish(ax, xlabel="sample size", ylabel="trials that size or smaller")
