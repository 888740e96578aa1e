"""Follows the tutorial as a reader would, with the files and commands on its page."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
FINDING = re.compile(r"^(\S+:\d+:\d+): (error|\S+ [a-z-]+):", re.MULTILINE)
OFFERED = re.compile(r"^% etd: .*", re.MULTILINE)


def patched(text, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1
    return text.replace(old, new)


def test_each_command_gives_what_the_page_shows(run, write):
    text, statuses = "", []
    for language, block in BLOCKS:
        if language in ("latex", "diff"):
            text = block if language == "latex" else patched(text, block)
            write(text, "main.tex")
        elif language == "console":
            command, *_, status = block.splitlines()
            done = run(*shlex.split(command.removeprefix("$ etd-sym ")))
            assert FINDING.findall(done.stdout + done.stderr) == FINDING.findall(block)
            assert OFFERED.findall(done.stdout + done.stderr) == OFFERED.findall(block)
            assert done.returncode == int(status)
            statuses.append(done.returncode)
    assert set(statuses) == {0, 1, 2}


def test_the_formula_on_the_page_is_proved(run):
    (arguments,) = re.findall(r"`etd-sym (check --formula .*?)`", PAGE)
    assert run(*shlex.split(arguments), "--require", "proved").returncode == 0


def test_the_hook_checks_a_section_through_the_main_file(run, write):
    hook = dict(re.findall(r"^[ -] (\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"), re.MULTILINE))
    assert hook["pass_filenames"] == "false"
    assert re.search(hook["files"], "section.tex")
    _, *arguments = [*hook["entry"].split(), hook["args"].strip("[]")]
    write("% etd: let x : real\n\\input{prose} \\input{section}", "main.tex")
    write("No claim.", "prose.tex")
    for relation, status in (("x = x", 0), ("x < x", 1)):
        write(f"% etd: claim a : {relation}", "section.tex")
        assert run(*arguments).returncode == status
