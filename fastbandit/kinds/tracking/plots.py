"""The plots of step-size trajectories."""

from matplotlib.figure import Figure

from ...results.drawing import Plots, Traces, stacked


class TrackPlots(Plots):
    result: Traces
    swept_column = "rmse"

    def __call__(self) -> Figure:
        """The estimate, its bias and its error, over all runs."""
        return stacked(
            self.result, self.result.curves(), ("estimate", "bias", "rmse"), {"estimate": "estimate_sd"}
        )

    def trace(self, run: int = 0) -> Figure:
        """The reward, q, omega and beta of the run numbered `run`."""
        return stacked(self.result, self.result.trace(run), ("reward", "q", "omega", "beta"), {})
