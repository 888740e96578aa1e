"""What an author has declared, as a reader should meet it: the definition behind a pattern, and no coefficients."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from etd_sym import terms as t
from etd_sym.tex.names import as_name
from etd_sym.tex.notation import Notation, Pattern
from etd_sym.tex.patterns import PLACEHOLDER, items_of, with_holes
from etd_sym.tex.printing import latex

_NOWHERE = t.Location("", 1, 1)


def declared_symbols(context: t.Context) -> list[t.Symbol]:
    """Without the coefficients of the unknown functions' trial formulas, which no author has declared."""
    coefficients = {own for each in context.functions for own in t.symbols_in(each.trial) if own not in each.arguments}
    return [symbol for symbol in context.symbols if symbol not in coefficients]


def has_own_notation(step: t.Step) -> bool:
    """Sets, tables, patterns or unknown functions, with which matrix notation is seldom the author's."""
    context, given = step.context, (each for directive in step.directives for each in directive.gives)
    if any(isinstance(each, t.Apply) and PLACEHOLDER.search(each.name) for each in given):
        return True
    sets = {*(size for each in context.symbols for size in each.shape), *(index.size for index in context.states)}
    has_sets = any(size == t.ACTIONS or is_a_further_set(size) for size in sets)
    return has_sets or bool(context.functions or context.laws) or any(symbol.entry for symbol in context.symbols)


def needs_its_directives(step: t.Step) -> bool:
    """Whether a proof file must have them as the author wrote them, since its terms do not print back to them."""
    parts = t.subterms(*(side for each in (step.relation, *step.context.assumptions) for side in each.sides))
    by_entries = any(isinstance(each, t.Defined) and shows_a_table(each.body) for each in parts)
    return by_entries or has_own_notation(step)


def is_a_further_set(size: t.Size) -> bool:
    """Or a product. The name of any other size is one letter."""
    return isinstance(size, str) and len(size) > 1


def meant(*terms: t.Term) -> list[t.Term]:
    """The subterms, as `subterms` has them, but for those of a trial formula."""
    found: dict[t.Term, None] = {}

    def visit(term: t.Term) -> None:
        if term not in found:
            for child in term.arguments if isinstance(term, t.Call) else t.children(term):
                visit(child)
            found[term] = None

    for term in terms:
        visit(term)
    return list(found)


def written(term: t.Term) -> Iterator[t.Term]:
    """The subterms that are printed: not those that a name stands for."""
    yield term
    if not isinstance(term, t.Defined):
        for child in term.arguments if isinstance(term, t.Apply | t.Call) else t.children(term):
            yield from written(child)


def shows_a_table(*terms: t.Term) -> bool:
    """One with no name, which has to be printed as [...]_{s, a}."""
    return any(isinstance(each, t.Tabulate) for term in terms for each in written(term))


def is_of_a_kind(law: t.Law) -> bool:
    """Whether it only says what the declaration of an unknown function does."""
    calls = (term for term in meant(*law.sides) if isinstance(term, t.Call) and term.arguments == law.variables)
    return not law.premises and any(law.conclusion in t.conditions_of_kind(each, each.kind) for each in calls)


def is_policy(term: t.Symbol | t.Call) -> bool:
    return term.shape == (t.STATES, t.ACTIONS) and term.kind.sums == t.Kind.STOCHASTIC.sums


def at_its_indices(table: t.Symbol, declared: Iterable[t.Index]) -> t.Entry:
    """An entry, at the first indices that the author has declared for its sets."""
    waiting = [index for index in declared if not index.chosen]
    taken: list[t.Index] = []
    for size in table.shape.sets:
        spare = t.Index("j" + "'" * len(taken), size)
        taken.append(next((each for each in waiting if each.size == size and each not in taken), spare))
    return t.Entry(table, tuple(taken))


def definition_behind(use: t.Term, step: t.Step) -> t.Apply | None:
    """The pattern at its own holes, if the term is a use of one that is defined where the step stands."""
    if isinstance(use, t.Builtin) or not isinstance(use, t.Defined | t.Apply):
        return None
    given = (each for directive in reversed(step.directives) for each in directive.gives)
    patterns = (each for each in given if isinstance(each, t.Apply) and PLACEHOLDER.search(each.name))
    return next((each for each in patterns if _blank(use.name) in _names(each) and _fits(each, use)), None)


def is_known_at(use: t.Defined | t.Apply, step: t.Step) -> bool:
    """Whether the step's author has that name. One who cites a lemma need not have the lemma's."""
    given = [each for directive in step.directives for each in directive.gives]
    operators = {each.name for each in given if isinstance(each, t.Apply) and not PLACEHOLDER.search(each.name)}
    return use in given or use.name in operators or needs_no_definition(use) or bool(definition_behind(use, step))


def bare_name(use: t.Defined | t.Apply | t.Call) -> str:
    """In LaTeX, without the bracket that closes it: Q^\\pi for Q^\\pi(s, a), and T for T(v)."""
    if isinstance(use, t.Builtin):
        return latex(use)
    if not PLACEHOLDER.search(use.name) or isinstance(use, t.Defined):
        return latex(t.Symbol(use.name))
    stem = re.sub(r"(?<=.)(\((#[1-9]|\\cdot|\\mid|[,; ])+\))+$", "", use.name)
    stem = re.sub(r"#1(?=\\rVert)", r"\\cdot", stem) if stem.startswith(r"\lVert") else stem
    return latex(t.Apply(stem, use.arguments, use)) if PLACEHOLDER.search(stem) else latex(t.Symbol(stem))


def is_an_action(term: t.Term) -> bool:
    """As \\pi(s) is, where it stands for an index."""
    return (
        isinstance(term, t.Apply) and bool(re.fullmatch(r"#1\((#[2-9],? ?)+\)", term.name)) and term.shape != t.SCALAR
    )


def needs_no_definition(use: t.Defined | t.Apply) -> bool:
    """Notation that every file has, an indicator, an action, or a table that is taken at an action or with a dot."""
    if isinstance(use, t.Builtin):
        return True
    tables = {_blank(each.entry) for each in t.symbols_in(use.body) if each.entry}
    return use.name.startswith(("#1(", r"\mathbf{1}\{")) or _blank(use.name) in tables


def _blank(name: str) -> str:
    return re.sub(r"#[1-9]|\\cdot(?![A-Za-z])", "#", name).replace(" ", "")


@lru_cache(maxsize=256)
def _names(definition: t.Apply) -> frozenset[str]:
    """Those of its forms: with its indices, or as a whole table."""
    holes = [each.index if isinstance(each, t.Point) else each for each in definition.arguments]
    named = {as_name(items_of(hole.name)): hole for hole in holes if isinstance(hole, t.Index | t.Symbol)}
    indices, symbols = ([name for name in named if name and isinstance(named[name], s)] for s in (t.Index, t.Symbol))
    items, found = with_holes(items_of(latex(definition)), indices, symbols)
    pattern = Pattern(tuple(items), tuple(named[name] for name in found))
    forms = Notation(pattern, definition.body, _NOWHERE).forms
    return frozenset(map(_blank, [pattern.whole_template, *(pattern.template(form.items) for form in forms)]))


def _fits(definition: t.Apply, use: t.Defined | t.Apply) -> bool:
    """Patterns that look alike differ in the shapes of their holes, or in what they are made of."""
    holes = [each for each in definition.arguments if isinstance(each, t.Symbol)]
    given = {each.shape for each in use.arguments} if isinstance(use, t.Apply) else set()
    needed = set(t.symbols_in(definition.body)) - set(holes)
    return {each.shape for each in holes} <= given and needed <= set(t.symbols_in(use.body))
