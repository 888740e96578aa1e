import json
import shutil
import subprocess
import sys
import time

import pytest

import etd_sym
from etd_sym.checking import keys, routes, store
from etd_sym.checking.store import Store
from etd_sym.fixed import route
from etd_sym.numbers import backstop
from etd_sym.prove.search import Prover

PROOF = r"""% etd: let g : real
% etd: assume 0 \le g < 1
% etd: let P : stochastic matrix
% etd: let d : distribution
% etd: let u, v : vector
% etd: assume d^\top P = d^\top
% etd: claim lemma : \|P v\|_d \le \|v\|_d
% etd: claim follows : \|P u\|_d \le \|u\|_d
% etd: by lemma
% etd: claim false : g^2 > 0
% etd: claim valueless : g / g = 1
% etd: claim fixed : (1, g) (g, 1)^\top = 2 g
"""
VERDICTS = ["proved", "proved", "refuted", "undefined", "proved"]


@pytest.fixture
def searched(monkeypatch):
    """The claims for which the routes were run."""
    claims, honest = [], routes.judge
    monkeypatch.setattr(routes, "judge", lambda claim, *rest: claims.append(claim.id) or honest(claim, *rest))
    return claims


def check(text=PROOF, **options):
    return etd_sym.check(text, jobs=1, **options)


def verdicts(text=PROOF):
    return [step.verdict for step in check(text).steps]


def test_a_second_run_searches_nothing_and_says_the_same(searched):
    first = check()
    searched.clear()
    assert check().to_json() == first.to_json()
    assert searched == []


@pytest.mark.parametrize(
    ("old", "new", "redone"),
    [
        ("g^2 > 0", "g^3 > 0", ["false"]),
        (r"\|P v\|_d \le", r"\|P v\|_d / 2 \le", ["lemma", "follows"]),
        ("% etd: claim false", "% etd: assume g < 1/2\n% etd: claim false", ["false", "valueless", "fixed"]),
        ("% etd: let P", "% etd: let z : real\n% etd: assume z > 1\n% etd: let P", ["false", "valueless"]),
        ("% etd: let P", "Some words.\n% etd: let P", []),
    ],
)
def test_an_edit_redoes_only_what_depends_on_it(searched, old, new, redone):
    check()
    searched.clear()
    assert verdicts(PROOF.replace(old, new)) == VERDICTS
    assert searched == redone


@pytest.mark.parametrize(
    ("template", "edit"),
    [
        ("let d : distribution; let v : vector; EDIT claim a : \\|v\\|_1 \\ge 0", "assume d = \\mathbf{1};"),
        ("let v : vector; EDIT claim a : \\|v\\|_1 \\le \\|v\\|_\\infty", "let z : positive vector;"),
        ("let x : real; claim a : x^2 - 1000 x \\ne -249999; EDIT", "expect refuted"),
        ("let x : real; claim a : x^2 \\ge 0; EDIT", "expect refuted"),
        (
            "let x, y, z : real; EDIT claim a : x^4 y^2 + x^2 y^4 + 1 \\ge 3 x^2 y^2",
            "claim b : (x^4 y^2 + x^2 y^4 + 1) / 3 \\ge x^2 y^2;",
        ),
    ],
)
def test_after_an_edit_the_cache_gives_what_a_fresh_run_gives(template, edit):
    for text in (template.replace("EDIT", ""), template.replace("EDIT", edit)):
        text = "".join(f"% etd: {directive.strip()}\n" for directive in text.split(";") if directive.strip())
        fresh = check(text, cache=False)
        assert fresh.steps and not fresh.errors
        assert check(text).to_json() == fresh.to_json()


def test_the_entries_of_another_version_are_not_used(searched, monkeypatch):
    check()
    searched.clear()
    monkeypatch.setattr(keys, "_program", lambda: "another version")
    monkeypatch.setattr(keys, "context_key", keys.context_key.__wrapped__)
    check()
    assert len(searched) == len(VERDICTS)


def test_a_proof_is_not_recalled_under_assumptions_that_nothing_meets():
    check()
    contradictory = PROOF.replace("% etd: let P", "% etd: let x : positive real\n% etd: assume x < 0\n% etd: let P")
    assert set(verdicts(contradictory)) == {"unknown"}


def test_no_cache_neither_reads_nor_writes(searched, cache_folder):
    check(cache=False)
    assert list(cache_folder.iterdir()) == []
    check()
    searched.clear()
    check(cache=False)
    assert len(searched) == len(VERDICTS)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b.replace(b"1", b"2"), bytes.upper]
)
def test_a_damaged_cache_changes_nothing(cache_folder, damage):
    first = check().to_json()
    for path in cache_folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert check().to_json() == first


def test_forged_entries_with_good_checksums_are_not_believed(cache_folder):
    check()
    names = sorted(path.stem for path in cache_folder.iterdir())
    entries = [Store().get(key) for key in names]
    for forged in [*entries, {"verdict": "proved"}, [1], json.loads(json.dumps(entries[0]).replace("1", "7"))]:
        for key in names:
            Store().put(key, forged)
        assert verdicts() == VERDICTS


def test_a_cache_that_cannot_be_written_changes_nothing(write, monkeypatch):
    monkeypatch.setenv(store.FOLDER_VARIABLE, str(write("a file, where a folder is needed")))
    assert verdicts() == VERDICTS


def test_a_write_that_is_cut_off_leaves_no_entry(cache_folder, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pathlib.Path.replace", killed)
    with pytest.raises(KeyboardInterrupt):
        Store().put("key", {"some": "entry"})
    assert list(cache_folder.iterdir()) == []


def test_a_full_cache_drops_its_own_older_half_and_nothing_else(cache_folder, monkeypatch):
    monkeypatch.setattr(store, "MAX_ENTRIES", 4)
    (cache_folder / "thesis.tex").write_text("")
    for number in range(6):
        Store().put(str(number), number)
    Store().prune()
    assert sorted(path.suffix for path in cache_folder.iterdir()) == [".etd", ".etd", ".tex"]


@pytest.mark.parametrize("verdict", ["proved", "proved-for-sizes", "refuted", "undefined"])
def test_no_verdict_is_taken_on_an_entrys_word(cache_folder, verdict):
    first = verdicts()
    for key in [path.stem for path in cache_folder.iterdir()]:
        if "verdict" in (entry := Store().get(key)):
            Store().put(key, entry | {"verdict": verdict, "setbacks": [2, 3]})
    # What is proved is also proved for some sizes.
    assert [each.removesuffix("-for-sizes") for each in verdicts()] == first


def test_a_new_lemma_costs_no_later_proof(searched):
    check()
    searched.clear()
    check(PROOF.replace("% etd: claim lemma", "% etd: claim new : \\|v\\|_\\infty \\le \\|v\\|_1\n% etd: claim lemma"))
    assert searched == ["new"]


def test_a_lemma_file_is_part_of_the_version(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "PROOFS", shutil.copytree(keys.PROOFS, tmp_path / "proofs"))
    before = keys._program.__wrapped__()
    (keys.PROOFS / "powers.tex").write_text("")
    assert keys._program.__wrapped__() != before


def test_a_library_is_part_of_the_version(tmp_path, monkeypatch):
    before = keys._program.__wrapped__()
    assert any(name.startswith("sympy-1.") for name in keys._libraries())
    (tmp_path / "z3_solver-99.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert keys._program.__wrapped__() != before


# Searches that found nothing.

EASY = r"claim easy : x^2 + 1 \ge 0"
HARD = r"claim hard : (\sum_s d(s) v(s))^{42} \le \sum_s d(s) v(s)^{42}"
FOR_SIZES = r"claim some : \sum_s d(s)^{30} \le 1"
# The second is too large to expand, and is proved only as an instance of the first.
LEMMA = r"claim lemma : x^2 + 1 \ge 2 x"
INSTANCE = r"claim instance : (\sum_s d(s) v(s)^{13})^2 + 1 \ge 2 \sum_s d(s) v(s)^{13}"


def with_claims(*claims):
    lines = ["let x : real", "let d : positive distribution", "let v : vector", *claims]
    return "".join(f"% etd: {line}\n" for line in lines)


@pytest.fixture
def sought(monkeypatch):
    """The steps for which a certificate was sought, be it only as a lemma or a second try."""
    steps, honest = [], Prover._search
    monkeypatch.setattr(Prover, "_search", lambda self, at: steps.append(self._steps[at][1].id) or honest(self, at))
    return steps


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(routes, "long_search", lambda *_, **__: None)


@pytest.mark.parametrize(
    ("claims", "verdict"),
    [([HARD], "tested"), ([FOR_SIZES], "proved-for-sizes"), (["assume x^2 < 0", EASY], "unknown")],
)
def test_a_search_that_found_nothing_is_not_run_again(briefly, searched, claims, verdict):
    first = check(with_claims(*claims))
    assert [step.verdict for step in first] == [verdict]
    searched.clear()
    assert check(with_claims(*claims)).to_json() == first.to_json()
    assert searched == []


@pytest.mark.parametrize(
    "edited", [EASY.replace("1", "2"), r"claim easy : \|v\|_\infty \le \|v\|_1", r"claim easy : x > 0", "let z : real"]
)
def test_an_edit_that_is_of_no_use_to_a_later_step_does_not_cost_it(briefly, sought, edited):
    check(with_claims(EASY, HARD))
    sought.clear()
    after = check(with_claims(edited, HARD))
    assert "hard.1" not in sought
    assert str(after) == str(check(with_claims(edited, HARD), cache=False))


def test_a_step_follows_the_lemma_that_proves_it(briefly):
    for claims, verdict in [
        ([EASY], "proved-for-sizes"),
        ([EASY, LEMMA], "proved"),
        ([EASY, LEMMA.replace("2 x", "5 x")], "proved-for-sizes"),
        ([LEMMA, "expect tested"], "proved-for-sizes"),
        ([LEMMA.replace("lemma", "renamed")], "proved"),
    ]:
        report = check(with_claims(*claims, INSTANCE))
        assert report["instance.1"].verdict == verdict
        assert report.to_json() == check(with_claims(*claims, INSTANCE), cache=False).to_json()


def test_an_evident_lemma_counts_for_a_step_that_is_written_like_it(briefly):
    square = r"claim square : (\sum_s d(s) v(s)^{13} - x)^2 + 1 \ge 0"
    assert check(with_claims(square))["square.1"].verdict != "proved"
    assert check(with_claims(EASY, square))["square.1"].uses == ("easy.1",)


def test_a_step_with_no_proof_is_not_searched_again_as_a_lemma(briefly, sought):
    again = HARD.replace("hard", "again").replace("v(s)", "(2 v(s))")
    check(with_claims(HARD, again), cache=False, only="again")
    assert "hard.1" in sought
    check(with_claims(HARD))
    sought.clear()
    check(with_claims(HARD, again))
    assert "hard.1" not in sought


def test_a_failure_is_not_recalled_under_assumptions_that_nothing_meets(briefly):
    check(with_claims(HARD))
    assert verdicts(with_claims("assume x^2 < 0", HARD)) == ["unknown"]


def test_algebra_that_is_run_again_leaves_out_the_tries_that_failed(briefly, monkeypatch):
    tried, honest = [], route.attempt

    def attempt(step, assumptions, sizes, *budgets):
        tried.append(sizes["S"])
        return route.AttemptResult("too hard") if sizes["S"] == 3 else honest(step, assumptions, sizes, *budgets)

    monkeypatch.setattr(route, "attempt", attempt)
    first = check(with_claims(FOR_SIZES))
    assert first.steps[0].method.endswith("at S = 1, 2")
    assert check(with_claims(FOR_SIZES)).to_json() == first.to_json()
    assert tried == [2, 1, 3, 2, 1]


def crash(patch):
    patch.delenv(routes.RAISE_FAULTS)
    patch.setattr(Prover, "find", lambda *_: 1 / 0)


def run_out_of_time(patch):
    patch.setattr(backstop, "SECONDS", 0)
    patch.setattr(Prover, "find", lambda *_: backstop.with_z3(lambda _: time.sleep(0.2), None))


def contradict(patch):
    patch.setattr(routes._Routes, "contradiction", lambda _: "The routes disagree.")


@pytest.mark.parametrize("mishap", [crash, run_out_of_time, contradict])
def test_a_search_with_a_mishap_is_not_remembered(briefly, searched, mishap):
    with pytest.MonkeyPatch.context() as patch:
        mishap(patch)
        check(with_claims(HARD))
    assert verdicts(with_claims(HARD)) == ["tested"]
    assert searched == ["hard", "hard"]


# The command, which may fork.

MANY = with_claims(*(rf"claim c{n} : x^2 + {n} \ge 0" for n in range(10)), "claim false : x > 0")


def test_the_command_says_the_same_from_the_cache(run, write):
    for text in (MANY, MANY, MANY.replace("+ 3", "- 3"), "% etd: let z : real\n" + MANY):
        write(text)
        cached, fresh = (run("check", "proof.tex", "--json", *more) for more in ([], ["--no-cache", "--jobs", "1"]))
        assert (cached.stdout, cached.stderr, cached.returncode) == (fresh.stdout, "", 1)


def test_a_certificate_that_was_run_ahead_is_still_held_against_its_step(run, write, cache_folder):
    write(MANY)
    first = run("check", "proof.tex").stdout
    entries = {path.stem: Store().get(path.stem) for path in cache_folder.glob("*.etd")}
    proof = next(entry for entry in entries.values() if "verdict" in entry and entry["certificate"])
    for key in [key for key, entry in entries.items() if "verdict" in entry]:
        Store().put(key, proof)
    assert run("check", "proof.tex").stdout == first


def test_a_second_run_loads_no_search_and_no_heavy_library(run, write):
    path = write(MANY + "% etd: assume 0 < x < 1\n% etd: claim fixed : (1, x) (x, 1)^\\top = 2 x\n")
    run("check", path)
    command = [sys.executable, "-X", "importtime", "-m", "etd_sym", "check", path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "etd_sym.kernel.replay" in loaded
    assert not loaded & {"etd_sym.prove", "etd_sym.checking.worker", "typer", "numpy", "mpmath", "sympy", "z3"}
