"""Weakens each of the kernel's side conditions in a copy of the package, and sees whether a test fails.

python -m benchmarks.campaign.weaken [TEXT ...]

With TEXT, only the weakenings whose description holds one of them are tried. The exit status is 1 if one survives.
"""

import ast
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

ROOT = Path(__file__).parents[2]
KERNEL = Path("etd_sym/kernel")
SLOW = "exercises or edge_models or same_domain or instantiating or conclusion_at_the_values or written_out"
SELECTIONS = (
    ("tests/kernel", "--ignore=tests/kernel/test_kernel_is_small.py", "-k", f"not ({SLOW})"),
    ("tests/test_certificates.py",),
    ("tests/kernel", "-k", SLOW),
)
SLOW_LIBRARIES = ("flint", "mpmath", "numpy", "sympy")
STRONGER_SIGNS: dict[str, tuple[str, ...]] = {">=": (">", "="), "=": (">",)}
WEAKER_SIGNS: dict[str, tuple[str, ...]] = {">": (">=",), "=": (">=",)}

LISTED = {
    "is_whole": {"has_whole_atoms": "True", "not atom.slots": "True", "number.denominator == 1": "True"},
    "law": {
        "-count": "ONE - count",
        "(count, self.at({COUNT: count + ONE}) - following)": "count + ONE, self.at({COUNT: count + ONE}) - following",
    },
    "lifted": {"is_whole(entry(atom))": "False", "atom != COUNT": "True"},
    "recursion": {"[Statement('>=', guard)]": "[]"},
    "induction": {
        "_names(others, schemas)": "_names(others)",
        "others": "frozenset()",
        "base.assumptions": "frozenset()",
        "step.assumptions": "frozenset()",
        "set(first_guards)": "{*first_guards, *next_guards}",
        "{from_zero, *next_guards}": "{from_zero, *next_guards, *guards}",
        "{from_zero, *guards}": "{from_zero}",
        "others | {from_zero, *guards}": "others | {*guards}",
        "ZERO": "ONE",
        "now + ONE": "now",
        "{time}": "set()",
    },
    "hypothesis": {
        "entry(time) - earlier": "entry(time) + ONE - earlier",
        "Statement('>=', earlier)": "Statement('>=', earlier + ONE)",
        "[*within, *guards]": "within",
    },
    "conditions": {
        "-self(term.exponent) - ONE": "-self(term.exponent) - ONE - ONE",
        "depth + 1": "depth",
        "inner": "[]",
        "each.map(apart)": "each",
        "need.map(apart)": "need",
    },
    "_reached": {
        "self(term.count) - ONE": "self(term.count) - ONE - ONE",
        "value - self(term.lower)": "value - self(term.lower) - ONE",
        "self(term.upper) - value": "self(term.upper) - value - ONE",
    },
    "_needs": {
        "Statement('>=', self(position))": "Statement('=', ZERO)",
        "('eigenvalue', 'root')": "('root',)",
        "operation in ('eigenvalue', 'root')": "operation == 'eigenvalue'",
        "operation == 'root'": "False",
        "weight is None": "True",
    },
    "neumann": {"bound == ratio": "True"},
    "small_radius": {"signs.polynomial == ratio": "True"},
    "apply": {"operation.partition(' ')[0] in ('inverse', 'root', 'converges', 'least', 'radius')": "len(along) > 1"},
    "stored_at": {"declared.kind.form == 'diagonal'": "declared.kind.form"},
    "_spectral": {"term.weight is not None": "False"},
    "_said": {"True": "False"},
    "replay": {"schema.is_definition": "True", "self._translator.conditions(*step.relation.sides)": "[]"},
}
"""Conditions that are no `require`: for each function, some expressions and what takes their place."""

Change = tuple[ast.expr, str]


@dataclass(frozen=True)
class Weakening:
    path: Path
    description: str
    source: str


def weakenings() -> Iterator[Weakening]:
    for path in sorted((ROOT / KERNEL).glob("*.py")):
        source = path.read_text(encoding="utf-8")
        tops = ast.parse(source).body
        methods = [node for top in tops if isinstance(top, ast.ClassDef) for node in top.body]
        functions = [node for node in (*tops, *methods) if isinstance(node, ast.FunctionDef)]
        for function in functions:
            for node, text in _changes(function, path.name):
                description = f"{path.name}:{node.lineno} {function.name}: {ast.unparse(node)} -> {text}"
                yield Weakening(KERNEL / path.name, description, _spliced(source, node, text))


def _changes(function: ast.FunctionDef, file: str) -> Iterator[Change]:
    carries_laws = function.name in ("infer", "instantiate", "specialise", "schemas", "induction", "_special")
    yield from _listed_changes(function)
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Name("require"), [ast.BoolOp(ast.And(), conditions), _]):
                yield from ((condition, "True") for condition in conditions)
            case ast.Call(ast.Name("require"), [condition, _]):
                yield condition, "True"
            case ast.Call(ast.Name("_given"), [_, sign, _]):
                yield node, "None"
                yield from _other_signs(sign, WEAKER_SIGNS)
            case ast.Call(ast.Name("Statement"), [sign, _]) if file == "statements.py":
                yield from _other_signs(sign, WEAKER_SIGNS)  # these are goals
            case ast.Call(ast.Name("Statement"), [sign, _]) if function.name != "cases":
                yield from _other_signs(sign, STRONGER_SIGNS)  # and these conclusions
            case ast.Call(ast.Name("_require_own_atoms" | "_require_lifted" | "check_shape")):
                yield node, "None"
            case ast.Call(ast.Name("_written"), terms):
                yield node, f"t.subterms({', '.join(map(ast.unparse, terms))})"
            case ast.Call(ast.Name("_kinds"), _) | ast.Attribute(attr="premises" | "schemas") if carries_laws:
                yield node, "frozenset()"
            case ast.Call(ast.Name("any"), [ast.GeneratorExp(ast.BoolOp(_, conditions))]) if file == "replay.py":
                yield from ((condition, "True") for condition in conditions)
            case ast.Assign([ast.Name("sign")], sign):
                yield from _other_signs(sign, STRONGER_SIGNS)
            case ast.Return(ast.List([_, *_] as needs)) if function.name in ("_needs", "_in_domain"):
                yield from ((need, "Statement('=', ZERO)") for need in needs)
            case ast.Return(ast.BoolOp(ast.And(), conditions)) if function.name == "implies":
                yield from ((condition, "True") for condition in conditions)


def _listed_changes(function: ast.FunctionDef) -> Iterator[Change]:
    read = [node for node in ast.walk(function) if isinstance(node, ast.expr)]
    read = [node for node in read if not isinstance(getattr(node, "ctx", None), ast.Store)]
    for old, new in LISTED.get(function.name, {}).items():
        if not (found := [(node, new) for node in read if ast.unparse(node) == old]):
            raise LookupError(f"{function.name} has no {old}")
        yield from found


def _other_signs(sign: ast.expr, others: dict[str, tuple[str, ...]]) -> Iterator[Change]:
    match sign:
        case ast.Constant(str() as value):
            yield from ((sign, repr(other)) for other in others.get(value, ()))
        case ast.IfExp(_, first, second):
            yield from _other_signs(first, others)
            yield from _other_signs(second, others)
        case ast.Attribute(attr="sign"):
            yield sign, repr(">" if others is STRONGER_SIGNS else ">=")


def _spliced(source: str, node: ast.expr, text: str) -> str:
    lines = source.encode().splitlines(keepends=True)
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    last = node.end_lineno or node.lineno
    after = lines[last - 1][node.end_col_offset :] + b"".join(lines[last:])
    return before.decode() + text + after.decode()


def _tests_pass(folder: Path) -> bool:
    """Each run is a fork, which has the slow libraries loaded already, and nothing of the package."""
    for selection in SELECTIONS:
        process = get_context("fork").Process(target=_run_tests, args=(folder, selection))
        process.start()
        process.join()
        if process.exitcode == pytest.ExitCode.TESTS_FAILED:
            return False
        if process.exitcode:
            raise RuntimeError(f"the tests did not run: exit status {process.exitcode}")
    return True


def _run_tests(folder: Path, selection: tuple[str, ...]) -> None:
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = False
    os.environ.update(PYTHONPATH=str(folder), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    with redirect_stdout(StringIO()):
        sys.exit(int(pytest.main(["-x", "--tb=no", *selection])))


def _survives(weakening: Weakening, folder: Path) -> bool:
    path = folder / weakening.path
    original = path.read_text(encoding="utf-8")
    _write_source(path, weakening.source)
    survives = _tests_pass(folder)
    _write_source(path, original)
    return survives


def _write_source(path: Path, source: str) -> None:
    """Python would take a change within one second, and of the same length, for none."""
    path.write_text(source, encoding="utf-8")
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
        compiled.unlink()


def main(*texts: str) -> int:
    chosen, survivors = [each for each in weakenings() if any(text in each.description for text in texts or [""])], 0
    for library in SLOW_LIBRARIES:
        import_module(library)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("etd_sym", "proofs", "tests"):
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(ROOT / "pyproject.toml", folder)
        if not _tests_pass(folder):
            raise RuntimeError("a test fails with the kernel as it is")
        for weakening in chosen:
            survives = _survives(weakening, folder)
            survivors += survives
            print("SURVIVES" if survives else "caught  ", weakening.description, flush=True)
    print(f"{len(chosen)} weakenings, of which {survivors} survive")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
