import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs the command in a fresh process, in an empty folder."""

    def run_command(*arguments):
        command = [sys.executable, "-m", "etd_sym", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False)

    return run_command


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="proof.tex"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write_file
