import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def width(monkeypatch):
    """A function that sets the number of lanes."""
    from fastbandit.engine.devices import cpu

    return lambda lanes: monkeypatch.setattr(cpu, "width_for", lambda job, runs: lanes)
