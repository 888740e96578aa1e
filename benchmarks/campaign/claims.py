"""The claims: mutants of true steps, and random ones, also about chosen states, actions, time and matrices."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import count, takewhile
from pathlib import Path
from random import Random

from benchmarks.campaign.matrices import other_orders
from benchmarks.campaign.mutants import MATRIX_FAMILIES, OTHER_SIGNS, STEP_FAMILIES, everywhere, mutate
from etd_sym import terms as t
from etd_sym.terms import SCALAR, Context, Relation, Step, Term, Verdict
from etd_sym.tex.document import read_file
from tests.random_terms import (
    COLUMN,
    DECLARED_STATES,
    MATRIX_NODES,
    POLICY,
    SQUARE,
    SYMBOLS,
    TABLE,
    TIMED_NODES,
    random_term,
)

ROOT = Path(__file__).parents[2]
PROOF_FILES = ("paper.tex", "lemmas.tex", "beyond.tex", "mdp.tex", "cost-mdp.tex", "powers.tex", "matrices.tex")
LAWS_WITH_ACTIONS = Path(__file__).with_name("actions.tex")
LAWS_WITH_TIME = Path(__file__).with_name("time.tex")
LAWS_OF_MATRICES = Path(__file__).with_name("matrices.tex")
BLANKS = ("x", "y", "f", "h", "c", "X", "Y")
BLANKS_WITH_TIME = ("c", "x", "B", "f", "h")  # by their first letter
MUTANTS_OF_A_STEP = 4

_, GAMMA, _, WEIGHTS, DISTRIBUTION, _, CHAIN, _, _ = SYMBOLS
ZERO, ONE, TWO = (t.Number(Fraction(number)) for number in range(3))
CONTEXT = Context(SYMBOLS, DECLARED_STATES, (Relation(GAMMA, "<", ONE),))
CHOSEN = (t.Index("s_0", chosen=True), t.Index("s_1", chosen=True))


@dataclass(frozen=True)
class Case:
    family: str
    step: Step
    original: Step | None = None  # the true step that this is a mutant of


def has_time(step: Step) -> bool:
    return t.has_time(*step.relation.sides)


def has_new_notation(step: Step) -> bool:
    """Whether it or an assumption has actions, a table, a pattern, an indicator, an unknown function or a law."""
    sides = [side for relation in (step.relation, *step.context.assumptions) for side in relation.sides]
    return bool(step.context.laws) or any(map(_is_new, t.subterms(*sides)))


def has_matrix_notation(step: Step) -> bool:
    """Whether it or an assumption has an order, an eigenvalue, a matrix's norm, blocks, or a kind of square matrix."""
    sides = [side for relation in (step.relation, *step.context.assumptions) for side in relation.sides]
    kinds = (symbol.kind for symbol in t.symbols_in(*sides))
    return any(kind.form for kind in kinds) or any(isinstance(term, MATRIX_NODES) for term in t.subterms(*sides))


def _is_new(term: Term) -> bool:
    match term:
        case t.Symbol():
            return bool(term.entry) or len(term.shape.sets) > len(term.shape.axes)
        case t.Apply(name):
            return "#" in name and not isinstance(term, t.Builtin)
    return isinstance(term, t.Call | t.Point)


@cache
def true_steps() -> list[Step]:
    paths = [ROOT / "proofs" / name for name in PROOF_FILES] + [LAWS_WITH_TIME, LAWS_OF_MATRICES]
    for labels in sorted(ROOT.glob("tests/claims/*/labels.json")):
        labelled = json.loads(labels.read_text(encoding="utf-8"))
        paths += [labels.parent / name for name, label in labelled.items() if label["truth"] == "true"]
    claims = [claim for path in paths for claim in read_file(path).claims]
    return [step for claim in claims if set(claim.expected) <= {Verdict.PROVED} for step in claim.steps]


def mutant_cases(seed: int, new_notation: bool = False, timed: bool = False) -> Iterator[Case]:
    """Without end. Mutants of one step come together, since they share its values and its certificate."""
    rng = Random(seed)
    steps = [step for step in true_steps() if has_time(step) == timed and not has_matrix_notation(step)]
    steps = [step for step in steps if timed or has_new_notation(step) == new_notation]
    while steps:
        for step in rng.sample(steps, len(steps)):
            for _ in range(MUTANTS_OF_A_STEP):
                yield Case(*mutate(step, rng), original=step)


def matrix_mutant_cases(seed: int) -> Iterator[Case]:
    """Without end: four mutants of each true step in the notation for matrices."""
    rng, steps = Random(seed), [step for step in true_steps() if has_matrix_notation(step)]
    while True:
        for step in rng.sample(steps, len(steps)):
            for families in (MATRIX_FAMILIES, MATRIX_FAMILIES, ("kind", "symmetry", "hypothesis"), ()):
                yield _lean(Case(*mutate(step, rng, families), original=step))


def matrix_cases(seed: int) -> Iterator[Case]:
    """Without end: a law of matrices.tex at random terms, and three mutants of it. Now and then, a blind relation."""
    rng, steps = Random(seed), laws_in(LAWS_OF_MATRICES)
    while True:
        for step in rng.sample(steps, len(steps)):
            law = _with_blanks_filled(step, rng)
            yield _lean(Case("matrix law", law))
            for families in (MATRIX_FAMILIES, ("kind", "symmetry", "hypothesis", "transpose"), ()):
                yield _lean(Case(*mutate(law, rng, families), original=law))
            if rng.random() < 0.5:
                shape = rng.choice((SCALAR, SQUARE))
                left, right = (
                    random_term(rng, shape, depth, law.context.symbols, (), (t.Entry,), MATRIX_NODES * 8)
                    for depth in (1, rng.randint(0, 1))
                )
                relation = Relation(left, rng.choice([*OTHER_SIGNS]), right)
                relation = rng.choice([relation, *other_orders(relation)])
                yield _lean(Case("matrix relation", replace(law, relation=relation)))


def _lean(case: Case) -> Case:
    """Without the symbols that nothing mentions, whose kinds would take up the search's short time."""

    def lean(step: Step) -> Step:
        context = step.context
        said: list[Relation | t.Law] = [step.relation, *context.assumptions, *context.laws]
        terms = [*(side for each in said for side in each.sides), *context.functions, *context.times]
        used = set(t.symbols_in(*terms))
        undeclared = set(t.sizes_in(*terms)) - set(t.sizes_in(*used))
        used.update(each for each in context.symbols if not undeclared.isdisjoint(t.sizes_in(each)))
        return replace(step, context=replace(context, symbols=tuple(filter(used.__contains__, context.symbols))))

    return Case(case.family, lean(case.step), case.original and lean(case.original))


def random_cases(seed: int) -> Iterator[Case]:
    """Without end: a law of random terms, two mutants of it, and a relation drawn blindly."""
    rng = Random(seed)
    for number in count():
        law = _step(number, rng.choice(_laws(rng)))
        yield Case("random law", law)
        for _ in range(2):
            yield Case("random near-law", mutate(law, rng)[1], original=law)
        shape = rng.choice((SCALAR, SCALAR, COLUMN, SQUARE))
        relation = Relation(_term(rng, shape, 2), rng.choice(list(OTHER_SIGNS)), _term(rng, shape, 1))
        yield Case("random relation", _step(number, relation))


def chosen_cases(seed: int) -> Iterator[Case]:
    """Without end: a law under an assumption at a chosen state, and three mutants of it."""
    rng = Random(seed)
    for number in count():
        assumption, relation = rng.choice(_laws_at_a_chosen_state(rng))
        context = Context(SYMBOLS, (*DECLARED_STATES, *CHOSEN), (*CONTEXT.assumptions, assumption))
        law = replace(_step(number, relation), context=context)
        yield Case("chosen law", law)
        yield Case("chosen near-law", rng.choice(list(STEP_FAMILIES["choice"](law))), original=law)
        for _ in range(2):
            yield Case("chosen near-law", mutate(law, rng)[1], original=law)


def action_cases(seed: int) -> Iterator[Case]:
    """Without end: a law of actions.tex at random terms, and three mutants of it. Now and then, a blind relation."""
    rng, steps = Random(seed), laws_in(LAWS_WITH_ACTIONS)
    while True:
        for step in rng.sample(steps, len(steps)):
            law = _with_blanks_filled(step, rng)
            yield Case("action law", law)
            for families in (("law", "arg max"), ("reduction", "symbol", "index", "kind"), ()):
                yield Case(*mutate(law, rng, families), original=law)
            if rng.random() < 0.5:
                shape, states = rng.choice((SCALAR, SCALAR, COLUMN, TABLE, POLICY)), law.context.states
                left, right = (_in_the_symbols_of(step, shape, depth, rng, states) for depth in (2, 1))
                yield Case("action relation", replace(law, relation=Relation(left, rng.choice([*OTHER_SIGNS]), right)))


def time_cases(seed: int) -> Iterator[Case]:
    """Without end: a law of time.tex at random terms, three mutants of it, and a relation drawn blindly."""
    rng = Random(seed)
    steps = [step for step in laws_in(LAWS_WITH_TIME) if any(map(_is_a_blank, step.context.symbols))]
    while True:
        for step in rng.sample(steps, len(steps)):
            law = _with_timed_blanks_filled(step, rng)
            yield Case("time law", law)
            for families in (("time",), ("time", "law", "hypothesis", "kind"), ()):
                yield Case(*mutate(law, rng, families), original=law)
            shape = rng.choice((SCALAR, SCALAR, COLUMN))
            left, right = (_timed_term(law.context, shape, depth, rng) for depth in (2, 1))
            yield Case("time relation", replace(law, relation=Relation(left, rng.choice([*OTHER_SIGNS]), right)))


def _is_a_blank(symbol: t.Symbol) -> bool:
    return symbol.name.startswith(BLANKS_WITH_TIME)


def _with_timed_blanks_filled(step: Step, rng: Random) -> Step:
    """A sequence becomes a formula in its time."""
    declared = step.context
    context = replace(
        declared,
        symbols=tuple(each for each in declared.symbols if not _is_a_blank(each)),
        sequences=tuple(each for each in declared.sequences if not _is_a_blank(each.sequence)),
    )
    time, reals = context.times[0], tuple(each for each in context.symbols if not each.kind.whole)
    values = {
        blank: random_term(rng, blank.shape, rng.choice((0, 1)), reals, (), (t.Entry,))
        for blank in filter(_is_a_blank, declared.symbols)
    }
    formulas = {
        blank: _timed_term(replace(context, symbols=(*reals, time)), blank.shape, rng.choice((0, 1, 1)), rng)
        for blank in filter(_is_a_blank, (each.sequence for each in declared.sequences))
    }

    def filled(term: Term) -> Term:
        if isinstance(term, t.At) and term.sequence in formulas:
            return t.substitute(formulas[term.sequence], {time: term.positions[0]})
        return values.get(term) or t.map_children(term, filled)

    return everywhere(replace(step, context=context), filled)


def _timed_term(context: Context, shape: t.Shape, depth: int, rng: Random) -> Term:
    """It has one of the times at most, since each further one makes a search for counterexamples slower."""
    symbols = tuple(each for each in context.symbols if each not in context.times[1:])
    sequences = [each.sequence for each in context.sequences]
    return random_term(rng, shape, depth, symbols, (), (t.Entry,), (*TIMED_NODES, t.At) * 2, sequences)


def laws_in(path: Path) -> list[Step]:
    document = read_file(path)
    if document.errors:
        raise ValueError("\n".join(map(str, document.errors)))
    return [step for claim in document.claims for step in claim.steps]


def _with_blanks_filled(step: Step, rng: Random) -> Step:
    context = step.context
    blanks = [symbol for symbol in context.symbols if symbol.name in BLANKS]
    values = {blank: _in_the_symbols_of(step, blank.shape, rng.choice((0, 1, 1)), rng) for blank in blanks}
    filled = partial(t.substitute, symbols=values)
    symbols = tuple(symbol for symbol in context.symbols if symbol not in blanks)
    context = replace(context, symbols=symbols, assumptions=tuple(each.map(filled) for each in context.assumptions))
    return replace(step, relation=step.relation.map(filled), context=context)


def _in_the_symbols_of(step: Step, shape: t.Shape, depth: int, rng: Random, states: tuple[t.Index, ...] = ()) -> Term:
    """Those before the blanks. With no index at hand, an entry would be a numbered one, which the kernel refuses."""
    symbols = tuple(takewhile(lambda symbol: symbol.name not in BLANKS, step.context.symbols))
    leave_out, also = ((), (t.Expectation, t.Point)) if states else ((t.Entry,), ())
    return random_term(rng, shape, depth, symbols, states, leave_out, also)


def distinct(cases: Iterator[Case], seen: set[tuple[Relation, Context]] | None = None) -> Iterator[Case]:
    """Several groups may share what they have `seen`."""
    seen = set() if seen is None else seen
    for case in cases:
        if (content := (case.step.relation, case.step.context)) not in seen:
            seen.add(content)
            yield case


def _step(number: int, relation: Relation) -> Step:
    return Step(f"random.{number}", relation, CONTEXT, t.Location("random", number, 1))


def _term(rng: Random, shape: t.Shape, depth: int) -> Term:
    return random_term(rng, shape, rng.randint(0, depth), also=(t.Expectation,))


def _laws(rng: Random) -> list[Relation]:
    """Each is true wherever it has a value."""
    a, b = (_term(rng, SCALAR, 2) for _ in range(2))
    x, y = (_term(rng, COLUMN, 1) for _ in range(2))
    first, second = (_term(rng, SQUARE, 1) for _ in range(2))
    weight = rng.choice((None, WEIGHTS, DISTRIBUTION))
    return [*_scalar_laws(a, b), *_vector_laws(a, x, y, weight), *_matrix_laws(first, second, x)]


def _laws_at_a_chosen_state(rng: Random) -> list[tuple[Relation, Relation]]:
    """Assumptions, each with what follows from it wherever that has a value."""
    x, y = (_term(rng, COLUMN, 1) for _ in range(2))
    here, there, anywhere = CHOSEN[:1], CHOSEN[1:], DECLARED_STATES
    a, b, bound = t.Entry(x, here), t.Entry(y, here), t.Index("t", bound=True)
    largest, following = t.Reduce("max", bound, t.Entry(x, (bound,))), t.Entry(t.Multiply(CHAIN, x), here)
    return [
        (Relation(a, ">=", ZERO), Relation(t.Power(a, 3), ">=", ZERO)),
        (Relation(a, ">=", ZERO), Relation(t.Power(t.call("sqrt", a), 2), "=", t.call("abs", a))),
        (Relation(a, ">", ZERO), Relation(t.Divide(ONE, a), ">", ZERO)),
        (Relation(a, ">", ZERO), Relation(t.Norm(x, rng.choice(("1", "2", "inf"))), ">=", a)),
        (Relation(a, ">", ZERO), Relation(largest, ">", ZERO)),
        (Relation(a, "=", ZERO), Relation(t.Multiply(a, y), "=", t.zero(COLUMN))),
        (Relation(a, "<=", b), Relation(t.Multiply(GAMMA, a), "<=", t.Multiply(GAMMA, b))),
        (Relation(a, ">", t.Entry(x, there)), Relation(largest, ">", t.Entry(x, there))),
        (Relation(a, ">=", t.Entry(x, anywhere)), Relation(following, "<=", a)),
        (Relation(a, "=", largest), Relation(t.Inner(DISTRIBUTION, x), "<=", a)),
        (Relation(t.Entry(CHAIN, here * 2), "=", ONE), Relation(following, "=", a)),
    ]


def _scalar_laws(a: Term, b: Term) -> list[Relation]:
    return [
        Relation(t.Multiply(TWO, t.Multiply(a, b)), "<=", t.Add(t.Power(a, 2), t.Power(b, 2))),
        Relation(t.call("abs", t.Add(a, b)), "<=", t.Add(t.call("abs", a), t.call("abs", b))),
        Relation(t.call("sqrt", t.Power(a, 2)), "=", t.call("abs", a)),
        Relation(t.Power(t.call("sqrt", a), 2), "=", a),
        Relation(t.Multiply(t.Divide(a, b), b), "=", a),
        Relation(t.call("min", a, b), "<=", a),
        Relation(t.Divide(ONE, t.Add(ONE, t.Power(a, 2))), ">", ZERO),
        Relation(t.Multiply(GAMMA, t.call("abs", a)), "<=", t.call("abs", a)),
    ]


def _vector_laws(a: Term, x: Term, y: Term, weight: Term | None) -> list[Relation]:
    def norm(vector: Term) -> Term:
        return t.Norm(vector, "2", weight)

    return [
        Relation(norm(t.Add(x, y)), "<=", t.Add(norm(x), norm(y))),
        Relation(t.Inner(x, y, weight), "<=", t.Multiply(norm(x), norm(y))),
        Relation(norm(t.Multiply(a, x)), "=", t.Multiply(t.call("abs", a), norm(x))),
        Relation(t.Norm(t.Multiply(CHAIN, x), "inf"), "<=", t.Norm(x, "inf")),
        Relation(t.call("abs", t.Entry(x, DECLARED_STATES)), "<=", t.Norm(x, "1")),
        Relation(t.Power(t.Inner(DISTRIBUTION, x), 2), "<=", t.Inner(x, x, DISTRIBUTION)),
    ]


def _matrix_laws(first: Term, second: Term, x: Term) -> list[Relation]:
    identity, discounted = t.Identity(t.STATES), t.Multiply(GAMMA, CHAIN)
    resolvent = t.Power(t.Subtract(identity, discounted), -1)
    return [
        Relation(t.Transpose(t.Multiply(first, second)), "=", t.Multiply(t.Transpose(second), t.Transpose(first))),
        Relation(t.Multiply(t.Power(first, -1), t.Multiply(first, x)), "=", x),
        Relation(t.Inner(x, t.Multiply(t.Multiply(t.Transpose(first), first), x)), ">=", ZERO),
        Relation(t.Multiply(resolvent, t.call("abs", x)), ">=", t.call("abs", x)),
        Relation(t.Series(None, discounted, x), "=", t.Multiply(resolvent, x)),
    ]
