"""Runs the manual's examples, and checks that it is complete and that its links lead somewhere."""

import doctest
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from typer.main import get_command

import etd_sym
from etd_sym.cli import app
from etd_sym.emphatic.closed_forms import NAMES
from etd_sym.terms import Location, ReadWarning

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
COMMANDS = get_command(app).commands
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    return [block for language, block in FENCED.findall(PAGES[page]) if language in languages]


def pages_with(*languages):
    return [page for page in PAGES if blocks(page, *languages)]


def shell_examples(page):
    """The arguments of each `etd-sym` command, and the lines shown after it."""
    for block in blocks(page, "sh", "console"):
        is_session = block.startswith("$ ")
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE) if is_session else block.splitlines():
            if example.startswith("etd-sym "):
                command, *shown = example.splitlines()
                yield shlex.split(command.split(" > ")[0], comments=True)[1:], shown


def checks_the_whole_paper(arguments):
    """That is slow, and test_paper.py does it."""
    command, *rest = arguments
    options = COMMANDS[command].make_context(command, rest).params
    return command in ("verify", "report") and not options.get("files") and not options.get("only")


def run_doctest(text, name, names):
    examples = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def section(heading):
    return PAGES["docs/commands.md"].split(f"\n## {heading}\n")[1].split("\n## ")[0]


@pytest.fixture(autouse=True)
def folder_with_a_paper(tmp_path, monkeypatch, write):
    """An example's paper.tex is the one that opens the page on proof files. Any other is its own page's first."""
    monkeypatch.chdir(tmp_path)
    write(blocks("docs/proof-format.md", "latex")[0], "paper.tex")


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_sessions_give_what_they_show(page):
    run_doctest("\n".join(blocks(page, "pycon")), page, {})


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_scripts_run(page):
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {})


@pytest.mark.parametrize("name", [name for name in etd_sym.__all__ if name.islower()] + ["Model", "InputError"])
def test_the_docstring_has_an_example_that_holds(name):
    public = getattr(etd_sym, name)
    run_doctest(public.__doc__, name, {name: public})


# test_tutorial.py follows the tutorial, whose commands need its edits between them.
@pytest.mark.parametrize("page", [page for page in PAGES if any(shell_examples(page)) and page != "docs/tutorial.md"])
def test_commands_give_what_they_show(page, run, write, tmp_path):
    for arguments, shown in shell_examples(page):
        if checks_the_whole_paper(arguments):
            continue
        arguments = [str(ROOT / each) if each.startswith("proofs/") else each for each in arguments]
        for name in arguments[1:2]:
            if name.endswith(".tex") and not (tmp_path / name).exists():
                write(blocks(page, "latex")[0], name)
        done = run(*arguments)
        assert done.returncode == int(any("refuted" in line for line in shown) and arguments[0] == "check"), done.stderr
        assert [line for line in shown if line.strip(" .") not in done.stdout] == []


@pytest.mark.parametrize(("number", "name"), list(enumerate(["lemma.tex", "bellman.tex"])))
def test_the_readme_shows_what_its_example_prints(number, name, run, write):
    write(blocks("README.md", "latex")[number], name)
    assert run("check", name).stdout.startswith(blocks("README.md", "text")[number])


def test_the_examples_of_model_files_can_be_analysed(write):
    for example in blocks("docs/models.md", "toml"):
        assert etd_sym.analyze(write(example, "model.toml")).theta is not None


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_of_a_command_is_documented(name):
    text = section(name) + (section("check") if "(#check)" in section(name) else "")
    options = [option for parameter in COMMANDS[name].params for option in parameter.opts if option.startswith("-")]
    assert [option for option in options if not re.search(rf"[` ]{option}[` ]", text)] == []


def test_each_verdict_and_derived_name_is_documented():
    assert re.findall(r"^\| `(\S+)`", section("Verdicts"), re.MULTILINE) == list(etd_sym.Verdict)
    assert [name for name in NAMES if f"`{name}`" not in section("derive")] == []


def test_the_keys_of_the_json_are_those_documented():
    report = etd_sym.check(
        "% etd: let k : time\n% etd: let x_k : real\n% etd: claim a : x_k < x_k\n% etd: claim b : y = y"
    )
    whole = replace(report, warnings=(ReadWarning(Location("a.tex", 1, 1), "a doubt"),)).to_json()
    (step,), (error,), (warning,) = whole["steps"], whole["errors"], whole["warnings"]
    (of_a_form,) = etd_sym.check("% etd: let A : matrix\n% etd: claim a : A \\succeq 0").to_json()["steps"]
    counterexample = step["counterexample"] | of_a_form["counterexample"]
    tables = section("JSON").split("\n| key")[1:]
    for table, keys in zip(tables, (whole, step, counterexample, error, warning), strict=True):
        first_column = "".join(re.findall(r"^\|(.*?)\|", table, re.MULTILINE))
        assert set(re.findall(r"`(\w+)`", first_column)) == set(keys)


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:etd_sym|tests|benchmarks)/[\w./-]*|\w+/[\w/]+\.py)`", PAGES[page])
    assert [path for path in named if not ((ROOT / path).exists() or (ROOT / "etd_sym" / path).exists())] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", PAGES[page]))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / path if path else ROOT / page).resolve()
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.relative_to(ROOT.resolve()).as_posix()), link
