import pytest

from etd_sym.terms.sizes import blocks_of, length, names_of, product_of, resized, sum_of

LENGTHS = {"S": 2, "A": 3, "k": 5, r"\mathcal{S}^+": 7, r"\mathcal{X}_{h+1}": 11, "Y_+": 13}


@pytest.mark.parametrize("name", list(LENGTHS))
def test_a_plus_in_the_name_of_a_set_makes_no_sum(name):
    assert (blocks_of(name), names_of(name), length(name, LENGTHS)) == ((name,), [name], LENGTHS[name])
    total = sum_of([name, "k", name, 1])
    assert sorted(map(str, blocks_of(total))) == sorted([name, "k", name, "1"])
    assert length(total, LENGTHS) == 2 * LENGTHS[name] + 6


def test_a_product_of_a_sum_keeps_its_count_inside_a_sum():
    pairs = product_of([sum_of(["k", "k"]), "A"])
    assert length(sum_of([pairs, "S"]), LENGTHS) == (5 + 5) * 3 + 2
    assert length(resized(sum_of(["S×A", "S"]), {"S": "k+k"}), LENGTHS) == 10 * 3 + 10
