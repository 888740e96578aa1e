import subprocess
import sys

import pytest

from etd_sym.checking.routes import RAISE_FAULTS
from etd_sym.tex.document import read_text


@pytest.fixture(autouse=True, scope="session")
def never_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ETD_SYM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def faults_in_the_search_are_raised():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(RAISE_FAULTS, "1")
        yield


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("ETD_SYM_CACHE_DIR", str(folder))
    return folder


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


@pytest.fixture(scope="session")
def step_of():
    """Reads the last step of a claim, under directives that are separated by semicolons."""

    def read(directives, claim="1 = 1"):
        lines = [*directives.split(";"), f"claim it : {claim}"]
        document = read_text("".join(f"% etd: {line.strip()}\n" for line in lines))
        assert not document.errors
        return document.claims[-1].steps[-1]

    return read
