import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


@pytest.mark.parametrize(("source", "output"), list(zip(blocks("latex"), blocks("text"), strict=True)))
def test_an_example_prints_what_the_readme_shows(run, write, source, output):
    name = output.partition(":")[0]
    write(source, name)
    assert run("check", name).stdout.startswith(output)


def test_ci_runs_the_readmes_test_command():
    assert blocks("sh")[0].splitlines()[1] in (ROOT / ".ci" / "run").read_text()
