import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etd_sym import shipped
from etd_sym.terms import Kind, Shape, Verdict
from etd_sym.tex.document import read_file, read_text
from etd_sym.tex.sources import MAX_BYTES


def text_of(*lines):
    """A line that starts with "!" is a directive."""
    return "\n".join("% etd: " + line[1:] if line.startswith("!") else line for line in lines) + "\n"


def read(*lines, folder=None):
    return read_text(text_of("!let x, y : real", *lines), folder=folder)


def step_counts(document):
    return {claim.id: len(claim.steps) for claim in document.claims}


def test_a_claim_with_all_that_can_be_said_of_it():
    document = read(
        "!section Lemma 1",
        "!claim first : x = x",
        "!check second",
        "!expect proved, refuted, tested",
        "!by first",
        "!repairs first",
        "!note One line,",
        "!note and 100% of another.",
        r"\begin{align} x &= y \tag{4} \\",
        r"&\le 2, y > 0 \end{align} \[ x \] $y$",
    )
    claim = document.claims[1]
    assert document.errors == ()
    assert [(step.id, step.location.line, step.continues) for step in claim.steps] == [
        ("second.1", 10, False),
        ("second.2", 11, True),
        ("second.3", 11, False),
    ]
    assert claim.expected == (Verdict.PROVED, Verdict.REFUTED, Verdict.TESTED)
    assert (claim.section, claim.tag, claim.hints, claim.repairs) == ("Lemma 1", "4", ("first",), ("first",))
    assert claim.note == "One line, and 100% of another."
    assert claim.source == "x &= y \\tag{4} \\\\\n&\\le 2, y > 0"
    assert claim.steps[0].context is document.claims[0].steps[0].context
    assert document.unchecked_displays == 1


def test_spare_ids_avoid_given_ones():
    assert list(step_counts(read("!check", "$x=x$", "!claim claim-1 : y=y"))) == ["claim-2", "claim-1"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(line_end, tmp_path):
    lines = ["\ufeff%etd:LET P :  Stochastic  Matrix ", "  %% ETD : Check a % why", "$P = P$"]
    (tmp_path / "a.tex").write_bytes(line_end.join(lines).encode())
    for document in (read_file(tmp_path / "a.tex"), read_text(line_end.join(lines))):
        (step,) = document.claims[0].steps
        assert (step.id, step.location.line, step.relation.left.kind) == ("a.1", 3, Kind.STOCHASTIC)


@pytest.mark.parametrize(
    ("kind", "shape"),
    [("positive real", (1, 1)), ("vector(k)", ("k", 1)), ("full row rank matrix(2, S)", (2, "S"))],
)
def test_shapes_of_kinds(kind, shape):
    assert read(f"!let A : {kind}", "!claim a : A = A").claims[0].steps[0].relation.left.shape == Shape(*shape)


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        (["!chek a", "$x=x$"], 2, "did you mean `check`"),
        (["% etd check a", "$x=x$"], 2, "`% etd: check`"),
        (["etd: check a", "$x=x$"], 2, "`% etd: check`"),
        (["!let v : vectr"], 2, "did you mean `vector`"),
        (["!let v : matrix(k)"], 2, "two sizes"),
        (["!let v : vector(0)"], 2, "not a size"),
        (["!let v vector"], 2, "colon"),
        (["!check a_b", "$x=x$"], 2, "not an ID"),
        (["!check"], 2, "no formula follows"),
        (["!define"], 2, "no formula follows"),
        (["!check a", "!check b", "$x=x$"], 2, "no formula follows"),
        (["!begin", "!check", "!end", "$x=x$"], 3, "no formula follows"),
        (["!check", r"\begin{odd} x = y \end{odd} $x=x$"], 3, "cannot find the formula"),
        (["$x=y$ % etd: check", "$x=x$"], 2, "line of its own"),
        ([r"\[", "!check", r"x=y \] $x=x$"], 3, "inside a formula"),
        (["!check", r"\[ \]"], 3, "empty"),
        (["!claim a : x=x", "!claim a : y=y"], 3, "already taken"),
        (["!claim a : x=x", "!expect proved, proved"], 3, "2 verdicts"),
        (["!claim a : x=x", "!expect refutd"], 3, "did you mean `refuted`"),
        (["!claim a : x=x", "!expect proved", "!expect refuted"], 4, "one `expect`"),
        (["!claim a : x=x", "$y=y$", "!expect refuted"], 4, "right after"),
        (["!claim a : x=x", "!by b", "!claim b : y=y"], 3, "earlier claim"),
        (["!claim a : x=x", "!repairs a"], 3, "earlier claim"),
        (["!begin"], 2, "no `end`"),
        (["!end"], 2, "no `begin`"),
        (["$x=x$"], 1, "no claim"),
    ],
)
def test_located_errors(lines, line, message):
    (error,) = read(*lines).errors
    assert message in error.message
    assert (error.location.line, error.expected) == (line, False)
    assert error.source_line == text_of("!let x, y : real", *lines).split("\n")[line - 1]


def test_prose_about_etd_is_a_comment():
    assert read("% ETD is stable", "% ETD by Sutton", "% % etd: assume", "!claim a : x=x").errors == ()


def test_an_unreadable_claim_hides_no_other():
    document = read("!check a", "$x = z$", "!check b", "$x = x", "!check c", "$y = y$")
    assert step_counts(document) == {"a": 0, "b": 0, "c": 1}
    assert [error.claim for error in document.errors] == ["a", "b"]


def test_expected_errors():
    document = read(
        "!check a", "!expect error", "$z=x$", "!claim b : z=x", "!expect error", "!claim c : x=x", "!expect error"
    )
    assert [(error.claim, error.expected) for error in document.errors] == [("a", True), ("b", True)]
    assert step_counts(document) == {"a": 0, "b": 0, "c": 1}


@pytest.mark.parametrize(
    "lost",
    [
        "!assume z > 0",
        "!asume x > 0",
        "% etd assume x > 0",
        "!use absent",
        "!let x y : real",
        "\\[\n% etd: assume x>0\n\\]",
    ],
)
def test_no_claim_is_checked_without_a_hypothesis(lost, tmp_path):
    document = read("!begin", lost, "!claim inside : x > 0", "!end", "!claim outside : x = x", folder=tmp_path)
    assert step_counts(document) == {"inside": 0, "outside": 1}


@pytest.mark.parametrize("failed", ["!let x : vectr", "!define x = z", r"!define x^\top = z", "!define\n$x := z$"])
def test_a_failed_declaration_does_not_uncover_the_outer_name(failed):
    assert step_counts(read("!begin", failed, "!claim a : x = x", "!claim b : y = y", "!end")) == {"a": 0, "b": 1}


def test_assumptions_reach_to_the_end_of_their_block():
    document = read("!claim a : x=x", "!begin", "!assume 0 < x < 1", "!claim b : x=x", "!end", "!claim c : x=x")
    assert [len(claim.steps[0].context.assumptions) for claim in document.claims] == [0, 2, 0]


def test_definitions_and_macros_in_directives():
    document = read(
        r"\newcommand{\twice}[1]{2#1}", "!define", r"\[ z = \twice x \tag{1} \]", r"!claim a : z = \twice x"
    )
    (definition,) = document.definitions
    relation = document.claims[0].steps[0].relation
    assert (definition.name, definition.tag, definition.name.body) == (relation.left, "1", relation.right)
    assert document.unchecked_displays == 0


@pytest.fixture
def library(tmp_path):
    (tmp_path / "lib").mkdir()
    files = {
        "base": [r"\newcommand{\g}{\gamma}", r"!let \g : real", r"!assume \g > 0", r"!claim base : \g \ge 0"],
        "left": ["!use base", "!claim old : z = z", "!expect error"],
        "right": ["!use base.tex", r"!claim right : \g = \g", "!by base"],
        "faulty": ["!claim a : z = z"],
        "loop": ["!use loop"],
    }
    for name, lines in files.items():
        (tmp_path / "lib" / f"{name}.tex").write_text(text_of(*lines))
    return tmp_path


def test_a_file_used_twice_is_loaded_once(library):
    document = read("!use lib/left", "!use lib/right", r"!claim base : \g > 0", "!by right", folder=library)
    assert document.errors == ()
    assert [claim.id for claim in document.used_claims] == ["base", "old", "right"]
    assert len(document.claims[0].steps[0].context.assumptions) == 1


def test_our_macros_and_those_of_a_used_file_stay_apart(library):
    document = read(r"\def\g{x} \def\ge{\le}", "!use lib/base", r"!claim a : \g = 0", folder=library)
    assert document.used_claims[0].steps[0].relation.sign == ">="
    assert document.claims[0].steps[0].relation.left.name == "x"


@pytest.mark.parametrize("name", ["faulty", "loop"])
def test_errors_in_a_used_file_are_reported(name, library):
    (error,) = read(f"!use lib/{name}", "!claim a : x = x", folder=library).errors[:1]
    assert error.location.file.endswith(f"{name}.tex")
    assert error.claim is None


def test_use_etd(library, monkeypatch):
    monkeypatch.setattr(shipped, "ETD", library / "lib" / "base.tex")
    assert step_counts(read("!use etd", r"!claim a : \gamma > 0")) == {"a": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot read"), (b"\xff\xfea", "UTF-8"), (b"a\0", "UTF-8"), (b" " * (MAX_BYTES + 1), "bytes")],
    ids=["missing", "not-utf-8", "binary", "oversized"],
)
def test_a_file_that_cannot_be_read(content, message, tmp_path):
    if content:
        (tmp_path / "a.tex").write_bytes(content)
    (error,) = read_file(tmp_path / "a.tex").errors
    assert message in error.message


DIRECTIVES = ["check", "check as", "define", "begin", "end", "let ", "assume ", "claim a :", "expect error", "use "]
PIECES = [
    *(f"\n% etd: {directive}" for directive in DIRECTIVES),
    *"${}[]#1x=\n*@\\",
    *(r"\[", r"\]", r"\begin", r"\end", "{align}", "{document}", r"\def", r"\let", r"\a", r"\newcommand", r"\input"),
    *(r"\iffalse", r"\ifx", r"\else", r"\fi", r"\newif", r"\global", r"\newenvironment", r"\endinput", ": real"),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_steps_or_errors(pieces):
    document = read("".join(pieces))
    assert document.claims or document.errors
    named = {error.claim for error in document.errors}
    assert all(claim.steps or claim.id in named for claim in document.claims)
