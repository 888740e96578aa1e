"""Model files of the first release keep their numbers. output.json is what that release printed, less its notes."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from etd_sym.cli import app

FOLDER = Path(__file__).with_name("released")
OUTPUT = json.loads((FOLDER / "output.json").read_text(encoding="utf-8"))


def assert_kept(new, old):
    if isinstance(old, dict):
        for key, value in old.items():
            assert_kept(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_kept(*pair)
    else:
        assert new == (pytest.approx(old, rel=1e-12, abs=1e-14) if isinstance(old, float) else old)


@pytest.mark.parametrize("command", OUTPUT)
def test_the_numbers_are_those_of_the_release(command, monkeypatch):
    monkeypatch.chdir(FOLDER)
    done = CliRunner().invoke(app, [*command.split(), "--json"], catch_exceptions=False)
    assert_kept(json.loads(done.stdout), OUTPUT[command])


@pytest.mark.parametrize("command", ["analyze", "analyze --latex", "analyze --json", "simulate", "simulate --json"])
def test_dropped_states_come_first_and_point_to_terminal(command):
    printed = CliRunner().invoke(app, [*command.split(), str(FOLDER / "absorbing.toml")], catch_exceptions=False).stdout
    first = next(iter(json.loads(printed).values()))[0] if "json" in command else printed.splitlines()[0]
    assert "Dropped 2 of 3 states" in first
    assert "`terminal`" in first
    assert printed.count("Dropped") == 1
