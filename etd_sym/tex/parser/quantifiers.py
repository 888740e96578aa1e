"""A \\forall, or a word such as "where", is accepted only if it restates what is declared."""

from itertools import pairwise

from etd_sym.terms import (
    SCALAR,
    Defined,
    Index,
    Kind,
    Relation,
    Shape,
    Sign,
    Symbol,
    conditions_of_kind,
    symbols_in,
)
from etd_sym.tex.names import as_name
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, Items, quote, show, split, texts
from etd_sym.tex.parser.sizes import Sizes, with_sizes
from etd_sym.tex.parser.vocabulary import SIGNS

_REVERSED: dict[Sign, Sign] = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_INTERVALS = {"[": (r"\le", r"\le"), "[)": (r"\le", "<"), "(]": ("<", r"\le"), "(": ("<", "<")}


def check_restatement(quantifier: Items, environment: Environment, states_only: bool = False) -> None:
    """With `states_only`, as in a hypothesis, "for every vector" would be a new statement and is refused."""
    head = quantifier[0]
    pending: list[Items] = []
    for part in filter(None, split(quantifier[1:], ",")):
        subject, *domains = split(part, r"\in")
        if as_name(subject) is not None and len(domains) <= 1:
            _check_variable(subject, environment, states_only)
            pending.append(subject)
            restates = all(_is_domain(domain, name, environment) for domain in domains for name in pending)
            pending = [] if domains else pending
        else:
            restates = not pending and _is_assumed(part, head, environment)
        if not restates:
            raise head.failure(
                f"{quote(part)} does not just restate the declarations, and a formula cannot carry a condition; "
                "say it with `let` or `assume`"
            )


def _check_variable(name: Items, environment: Environment, states_only: bool) -> None:
    meaning = environment.meaning_of(name)
    if meaning is None:
        raise environment.undeclared(name[0], name[1:], None)
    if states_only and not isinstance(meaning, Index):
        raise name[0].failure(f"an assumption can hold for every state, but not for every value of {quote(name)}")
    if not isinstance(meaning, Symbol | Index):
        raise name[0].failure(f"{quote(name)} is defined, so it cannot take every value; declare it with `let`")


def _is_domain(domain: Items, name: Items, environment: Environment) -> bool:
    meaning = environment.meaning_of(name)
    if isinstance(meaning, Index):
        return environment.size_named(domain) is not None and (
            meaning.bound or environment.size_named(domain) == meaning.size
        )
    if len(domain) == 1 and domain[0].text in _INTERVALS and len(ends := split(domain[0].inside, ",")) == 2:
        lower, upper = (Item(sign, domain[0].location) for sign in _INTERVALS[domain[0].text])
        return _is_assumed([*ends[0], lower, *name, upper, *ends[1]], domain[0], environment)
    if not isinstance(meaning, Symbol) or meaning.kind is not Kind.ANY:
        return False
    is_free = all(meaning not in symbols_in(*fact.sides) for fact in environment.context.assumptions)
    shape = _real_space(domain, environment)
    return is_free and shape is not None and Sizes(environment.context.fixed_sizes).fit(shape, meaning.shape)


def _real_space(domain: Items, environment: Environment) -> Shape | None:
    if show(domain[:1]) not in (r"\mathbb{R}", r"\mathbf{R}", r"\Re") or texts(domain[1:]) not in ([], ["^"]):
        return None
    if len(domain) == 1:
        return SCALAR
    sizes = [environment.size(part, domain[1]) for part in split(domain[1].inside, r"\cdot")]
    return Shape(*[*sizes, 1][:2]) if len(sizes) <= 2 else None


def _is_assumed(items: Items, owner: Item, environment: Environment) -> bool:
    signs = [item for item in items if item.text in SIGNS]

    def read(sizes: Sizes) -> list[Relation]:
        parser = Parser(environment, sizes)
        sides = [parser.expression(side, owner) for side in split(items, *SIGNS)]
        pairs = [
            parser.build.alike(left, sign, right) for sign, (left, right) in zip(signs, pairwise(sides), strict=True)
        ]
        return [Relation(left, SIGNS[sign.text], right) for sign, (left, right) in zip(signs, pairs, strict=True)]

    if not signs:
        return False
    context = environment.context
    facts = [*context.assumptions]
    facts += [fact for symbol in context.symbols for fact in conditions_of_kind(symbol, symbol.kind)]
    facts += [Relation(name, "=", name.body) for name in environment.meanings.values() if isinstance(name, Defined)]
    facts += [Relation(fact.right, _REVERSED[fact.sign], fact.left) for fact in facts]
    return all(relation in facts for relation in with_sizes(context.fixed_sizes, read))
