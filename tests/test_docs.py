"""The manual's code and the examples run."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import fastbandit as fb
from fastbandit.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_runs_and_links_lead_somewhere(page):
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "page"})
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_commands_run(capsys):
    shutil.copytree(ROOT / "examples", "examples")
    for line in blocks(ROOT / "docs/command.md", "console")[0].splitlines():
        main(shlex.split(line)[1:])
        assert re.match(r"\s*(policy|rule|plan|arm|design) ", capsys.readouterr().out)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_example_draws_its_figure(example, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(example), *["0.01"] * (example.stem == "chapelle_li")])
    runpy.run_path(str(example))
    assert Path(f"{example.stem}.png").stat().st_size > 10_000


def test_every_public_name_is_in_the_reference():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in fb.__all__ if f"`{name}" not in text] == []
