import json

import pytest


def test_json_has_exact_strings_and_numbers(run):
    result = json.loads(run("analyze", "theta-2theta", "--set", "lambda=0.5", "--json").stdout)
    assert (result["m"], result["beta"], result["td"]["stable"]) == (["1/2", "5"], "9/11", True)
    assert result["modulus"] == pytest.approx(0.858116, abs=1e-6)


def test_text_sets_the_truth_beside_the_bounds(run):
    lines = [" ".join(line.split()) for line in run("analyze", "theta-2theta").stdout.splitlines()]
    assert {"f (1/2, 19/2)", "true, unprojected 0.9233805", "Theorem 1 0.9233805"} <= set(lines)
    assert any(line.startswith("stable no") for line in lines)


def test_latex_has_the_closed_forms(run):
    assert r"\[ \beta = \gamma \]" in run("analyze", "two-state", "--latex").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "gamma"], "NAME=VALUE"),
        (["--set", "gamma=0.5", "--set", "gamma=0.6"], "two values"),
        (["--json", "--latex"], "not both"),
        (["--digits", "30"], "needs --arithmetic mpmath"),
    ],
)
def test_bad_options_are_named(run, options, message):
    result = run("analyze", "baird", *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
