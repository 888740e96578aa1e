import json

import pytest

import etd_sym
from etd_sym.checking import keys, routes, store
from etd_sym.checking.store import Store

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
