"""The public API is frozen. A change to a list here is a change that users will meet."""

import inspect
import re
from pathlib import Path

import pytest

import etd_sym
from etd_sym import InputError, Model, analyze, check, derive, formulas_latex, replay, simulate, to_latex, verify

PAGE = (Path(__file__).parent.parent / "docs" / "python.md").read_text(encoding="utf-8")
PROOF = "% etd: let x : real\n% etd: claim a : x^2 \\ge x"

CHECK_OPTIONS = (
    'only=(), require="tested", strict=False, all_routes=False, suggest=False, cache=True, jobs=None, progress=None'
)
FUNCTIONS = {
    "analyze": "(model, *, values=None, arithmetic=None, digits=50)",
    "check": f"(*sources, {CHECK_OPTIONS})",
    "derive": "(*names, states=None, formula=None, example=False)",
    "explain": "(id, *sources, cache=True)",
    "formulas_latex": '(*names, form="fragment", states=None)',
    "replay": "(source, certificates)",
    "simulate": '(model, *, values=None, algorithm="etd", steps=20000, alpha=None, runs=20, seed=0, expected=False, '
    "theta0=None, progress=None)",
    "to_latex": "(expression)",
    "verify": f"(*, {CHECK_OPTIONS})",
}
CONSTRUCTORS = {
    "Model": "(*, gamma, lam=0, features=None, interest=None, states=None, transitions=None, rewards=None, "
    "target=None, behavior=None, P_pi=None, d_mu=None, R_pi=None, decay=None, terminal=None, start=None)",
    "Model.load": "(source, /, **values)",
    "Model.from_gymnasium": "(environment, /, *, gamma, lam=0, target=None, behavior=None, features=None, "
    "interest=None, decay=None, episodic=False)",
}
ATTRIBUTES = {
    "Analysis": "A P_lambda V arithmetic best_error beta d_mu error error_bound f fitted kappa key_matrix m model "
    "modulus modulus_bound notes projected_modulus sharp_error_bound sharp_modulus_bound td theorem theta to_json() "
    "to_latex()",
    "Counterexample": "continuation lhs relevant rhs to_json() values vector",
    "Explanation": "id ok to_latex(standalone=False)",
    "Model": "P_pi R_pi d_mu decay features from_gymnasium gamma interest kind lam load notes start states symbols "
    "with_values(**values)",
    "Replay": "accepted ok rejected without_certificate",
    "Report": "counts errors exit_status ok save(path) save_certificates(path) steps to_json() "
    "unchecked_displays warnings",
    "Simulation": "algorithm alpha checkpoints distances diverged diverged_runs divergence_threshold expected "
    "fixed_point lam notes plot(path=None) runs seed steps theta theta0 to_json()",
    "StepResult": "cell column contradiction counterexample dropped file id line method premises read_as routes "
    "suggestions to_json() uses verdict",
}


def signature_of(function):
    """Without annotations, as the manual writes it."""
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters)).replace("'", '"')


def public_attributes(instance):
    members = {name: getattr(instance, name) for name in dir(instance) if not name.startswith("_")}
    methods = {name for name, member in members.items() if getattr(member, "__self__", None) is instance}
    return [name + signature_of(member) if name in methods else name for name, member in members.items()]


@pytest.fixture(scope="module")
def instances():
    report = check(PROOF)
    step = report["a.1"]
    results = analyze("theta-2theta"), simulate("theta-2theta", steps=1), etd_sym.Replay((), {}, ())
    results += (etd_sym.explain("a", PROOF),)
    return {type(each).__name__: each for each in (report, step, step.counterexample, Model.load("baird"), *results)}


def test_the_names():
    assert etd_sym.__all__ == sorted([*FUNCTIONS, *ATTRIBUTES, "InputError", "Verdict"])
    for name in etd_sym.__all__:
        assert getattr(etd_sym, name).__doc__
        assert re.search(rf"`{name}[`(]", PAGE), name


@pytest.mark.parametrize(("name", "signature"), (FUNCTIONS | CONSTRUCTORS).items())
def test_a_signature_is_kept_and_documented(name, signature):
    function = getattr(Model, name.removeprefix("Model.")) if "." in name else getattr(etd_sym, name)
    assert signature_of(function) == signature
    assert f"`{name}{signature}`" in PAGE


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_the_attributes_are_kept_and_documented(name, instances):
    attributes = ATTRIBUTES[name].split()
    assert public_attributes(instances[name]) == attributes
    section = PAGE.split(f"\n### {name}\n")[1].split("\n#")[0]
    assert [each for each in attributes if not re.search(rf"[`.]{re.escape(each)}[`(]", section)] == []


def test_the_attributes_of_plain_td(instances):
    attributes = ["A", "fitted", "key_matrix", "projected_modulus", "stable", "theta"]
    assert public_attributes(instances["Analysis"].td) == attributes


def test_the_verdicts_and_their_order():
    verdicts = ["proved", "proved-for-sizes", "tested", "unknown", "undefined", "refuted"]
    assert [etd_sym.Verdict(verdict).rank for verdict in verdicts] == list(range(len(etd_sym.Verdict)))


def test_latex_spells_the_lambda_of_a_model_in_greek():
    assert r"\lambda" in to_latex(analyze("theta-2theta", values={"lambda": "lambda"}).beta)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check(None), "a source must be a path or LaTeX text, not None"),
        (lambda: check([PROOF]), "give each source as an argument of its own"),
        (lambda: check(PROOF, only=5), "only must be"),
        (lambda: check(PROOF, only=[5]), "each ID in only must be a string"),
        (lambda: check(PROOF, require=3), "require must be a verdict"),
        (lambda: check(PROOF, jobs=1.5), "jobs must be a whole number"),
        (lambda: check(PROOF, jobs=True), "jobs must be a whole number"),
        (lambda: check(PROOF).save_certificates(3), "path must be"),
        (lambda: verify(progress=True), "progress must be a function"),
        (lambda: replay(None, "a.json"), "source must be"),
        (lambda: replay(PROOF, None), "certificates must be"),
        (lambda: derive(["f"]), "give each name as an argument of its own"),
        (lambda: derive("f", states=True), "the number of states must be"),
        (lambda: formulas_latex(4), "a name must be a string"),
        (lambda: to_latex("f"), "must be a sympy expression"),
        (lambda: analyze(3), "expected a Model"),
        (lambda: analyze("baird", values=3), "values must be a dictionary"),
        (lambda: analyze("baird", values={1: 2}), "each name in values must be a string"),
        (lambda: simulate("baird", progress=3), "progress must be a function"),
        (lambda: simulate("baird", steps=1).plot(3), "path must be"),
        (lambda: Model.load(3), "source must be"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
