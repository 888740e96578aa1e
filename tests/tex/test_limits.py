import pytest

from etd_sym.tex.declarations import MAX_ASSUMPTIONS
from etd_sym.tex.document import MAX_DIRECTIVES, MAX_STEPS, read_text

CLAIM = "% etd: claim a : x = x\n"
PAST_A_LIMIT = {
    "directives": (CLAIM + "% etd: note\n" * MAX_DIRECTIVES, "5,000 directives"),
    "steps": ("% etd: claim a : x" + " = x" * (MAX_STEPS + 1), "2,000 steps"),
    "assumptions": ("% etd: assume x > 0\n" * (MAX_ASSUMPTIONS + 1) + CLAIM, "500 assumptions"),
    "assumed size": ("% etd: assume S = 65\n" + CLAIM, "64"),
    "size in a subscript": ("% etd: claim a : I_{99999} = I", "64"),
    "macro": ("\\def\\a{\\a\\a}\n% etd: claim a : \\a = x", "without end"),
}


@pytest.mark.parametrize(("text", "message"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_nothing_is_checked_past_a_limit(text, message):
    document = read_text("% etd: let x : real\n" + text)
    assert message in document.errors[0].message
    assert not any(claim.steps for claim in document.claims)


def test_the_largest_fixed_size_is_allowed():
    assert read_text("% etd: assume S = 64\n% etd: claim a : I_{64} = I").errors == ()
