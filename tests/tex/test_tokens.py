from etd_sym.terms import Location
from etd_sym.tex.tokens import spell, tokenize


def texts(source):
    return [token.text for token in tokenize(source)]


def test_commands_and_characters_without_comments():
    assert texts("\\gamma x\\|\\\\% gone\n12\\%") == ["\\gamma", "x", "\\|", "\\\\", "1", "2", "\\%"]


def test_locations_count_from_the_start_given():
    first, second, third = tokenize("\\pi b\r\n  c", Location("f", 3, 5))
    assert [str(token.location) for token in (first, second, third)] == ["f:3:5", "f:3:9", "f:4:3"]
    assert [token.space_before for token in (first, second, third)] == [False, True, True]


def test_unicode_is_spelled_as_commands():
    assert texts("‖v‖² ≤ γ − P⁻¹x₁") == texts(r"\|v\|^{2} \le \gamma - P^{-1}x_{1}")


def test_spelling_keeps_a_command_apart_from_a_letter():
    assert spell(tokenize("γx")) == r"\gamma x"
