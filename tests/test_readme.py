import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL))


def test_the_example_prints_what_the_readme_shows(run, write):
    write(BLOCKS["latex"], "lemma.tex")
    assert run("check", "lemma.tex").stdout.startswith(BLOCKS["text"])


def test_ci_runs_the_readmes_test_command():
    assert BLOCKS["sh"].splitlines()[1] in (ROOT / ".ci" / "run").read_text()
