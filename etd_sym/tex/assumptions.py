"""Reading a hypothesis: relations that hold, or laws, which hold `for all` values of some symbols."""

from collections.abc import Sequence
from functools import partial

from etd_sym.terms import Attains, Call, Index, Law, Point, Relation, Symbol, substitute, subterms, symbols_in
from etd_sym.tex import timing
from etd_sym.tex.chains import check_form, read_chain
from etd_sym.tex.formula import chains_of, check_asides
from etd_sym.tex.names import as_name, require_name
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Item, Items
from etd_sym.tex.parser.lines import Chain, Formula
from etd_sym.tex.parser.quantifiers import Range
from etd_sym.tex.parser.vocabulary import ARROW
from etd_sym.tex.parser.wording import words_in
from etd_sym.tex.patterns import depends_by_its_look, items_of, names_shown
from etd_sym.tex.runs.statements import Settlement
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import Token

_WHICH_SCOPE = (
    "this quantifier has two readings: it may cover the premise, or the whole. For the whole, end the directive in "
    "`for all`"
)


def read_assumptions(
    tokens: Sequence[Token], scope: Scope, for_all: Sequence[Items] = (), clause: Sequence[Token] = ()
) -> list[Relation | Law]:
    environment = Environment.of(scope)
    formula = chains_of(tokens, environment, has_premises=True)
    if not formula.implications or str(formula.supposition).lower() != r"\text{if}":  # "since" would assert its half
        formula = chains_of(tokens, environment)
    arrows = [at for at, chain in enumerate(formula.chains) if chain.opener in formula.implications]
    supposed = sum(len(chain.signs) for chain in formula.chains[: min(arrows, default=0)])
    ending = _ending(clause, environment)
    environment = timing.under(ending, environment)
    formula, restrictions = timing.restricted(formula, ending, environment, supposed, is_assumed=True)
    check_form(formula.chains, environment)
    if not formula.chains[0].sides[0]:
        raise formula.chains[0].signs[0].failure("a term is missing before this sign")
    bounds = Range()
    listed = [_listed(written, environment) for written in (*for_all, *ending.listed)]
    quantified = [*listed, *check_asides(formula.asides, formula.chains, environment, True, bounds)]
    variables = list(dict.fromkeys(each for each in (*listed, *bounds.variables) if isinstance(each, Symbol)))
    count = _chains_before_the_arrow(formula, bool(bounds.variables))
    relations = [_relations(chain, quantified, environment, at < count) for at, chain in enumerate(formula.chains)]
    for chain, own in list(zip(formula.chains, relations, strict=True))[count:]:
        _check_is_no_condition(chain, own, variables)
    premises = (*bounds.conditions, *(relation for own in relations[:count] for relation in own))
    conclusions = [relation for own in relations[count:] for relation in own]
    sign = formula.chains[0].signs[0]
    if count and any(aside.signs_before == 0 for aside in formula.asides):
        times = [each for each in _named_at(0, formula, environment) if each in environment.context.times]
        concluded = symbols_in(*(side for each in conclusions for side in each.sides))
        if any(each not in concluded and each not in listed for each in (*bounds.variables, *times)):
            raise sign.failure(_WHICH_SCOPE)
    at_the_arrow = [each for each in _named_at(supposed, formula, environment) if count and each in bounds.variables]
    supposed_of = symbols_in(*(side for own in relations[:count] for each in own for side in each.sides))
    if any(each in supposed_of and each not in listed for each in at_the_arrow):
        raise sign.failure(_WHICH_SCOPE)
    laws = []
    for chain, own in list(zip(formula.chains, relations, strict=True))[count:]:
        is_shared = len(relations) > count + 1 and timing.times_in(restrictions, environment) and not count
        bearing = timing.bearing_on(own, restrictions, chain.signs[0], environment) if is_shared else restrictions
        laws += [_law(variables, (*bearing, *premises), each, sign, environment) for each in own]
    return laws


def _named_at(position: int, formula: Formula, environment: Environment) -> list[Symbol]:
    """The symbols in the asides that stand after so many relation signs."""
    words = (word for aside in formula.asides if aside.signs_before == position for word in words_in(aside.items, ()))
    meanings = (environment.meanings.get(name) for word in words for name in names_shown(word.items))
    return [each for each in meanings if isinstance(each, Symbol)]


def _ending(clause: Sequence[Token], environment: Environment) -> timing.Clause:
    ending = timing.read_clause(clause, environment)
    if ending.relations and not ending.listed and not timing.times_in(ending.relations, environment):
        raise Item("", clause[0].location).failure(
            "a natural is one unknown, and `for` restricts times; write `for all`, or put this before \\implies"
        )
    return ending


def at_every_time(
    relations: Sequence[Relation], scope: Scope, clause: Sequence[Token], sign: Item
) -> list[Relation | Law]:
    environment = Environment.of(scope)
    ending = _ending(clause, environment)
    variables = [each for written in ending.listed if isinstance(each := _listed(written, environment), Symbol)]
    return [_law(variables, tuple(ending.relations), each, sign, environment) for each in relations]


def _listed(written: Items, environment: Environment) -> Symbol | Index:
    name = require_name(written, written[0])
    meaning = environment.meaning_of(written)
    if not isinstance(meaning, Symbol | Index) or (isinstance(meaning, Index) and meaning.chosen):
        raise written[0].failure(f"`{name}` stands after `for all`, so an earlier `let` has to say what it is")
    return meaning


def _chains_before_the_arrow(formula: Formula, has_quantifier: bool) -> int:
    if not (arrows := formula.implications):
        return 0
    if len(arrows) > 1 or (arrows[0].text != ARROW and not formula.supposition):
        raise arrows[-1].failure("an assumption may be one implication, with \\implies; assume the rest by itself")
    count = next(number for number, chain in enumerate(formula.chains) if chain.opener is arrows[0])
    signs = sum(len(chain.signs) for chain in formula.chains[:count])
    inner = [aside for aside in formula.asides if aside.signs_before == signs and not aside.leads]
    if has_quantifier and inner:
        raise inner[0].items[0].failure(_WHICH_SCOPE)
    return count


def _check_is_no_condition(chain: Chain, relations: list[Relation], variables: list[Symbol]) -> None:
    """In `A, c \\ge 0 for all c`, it is hardly meant that every number is nonnegative."""
    sides = [side for relation in relations for side in relation.sides]
    is_of_a_function = any(isinstance(part, Call) for part in subterms(*sides))
    if chain.opener and not is_of_a_function and set() < {*symbols_in(*sides)} <= {*variables}:
        raise chain.signs[0].failure("this cannot be assumed for all values; put a condition before \\implies")


def _relations(
    chain: Chain, quantified: list[Symbol | Index], environment: Environment, is_a_premise: bool
) -> list[Relation]:
    reading = read_chain(chain, environment, None, None)
    relations = []
    for sign, relation in zip(chain.signs, reading.relations, strict=True):
        if relation is None:
            raise reading.failures[0]
        if not is_a_premise and (not isinstance(relation, Attains) or isinstance(relation.chooser, Point)):
            doubts.check_hypothesis(
                relation, sign, [each for each in quantified if isinstance(each, Index)], environment
            )
        doubts.check_relation(relation, sign, environment)
        relations.append(relation)
    return relations


def _law(
    variables: list[Symbol], premises: tuple[Relation, ...], conclusion: Relation, sign: Item, environment: Environment
) -> Relation | Law:
    """The variables and the times become the law's own, also inside definitions."""
    variables = list(dict.fromkeys([*variables, *timing.times_in([*premises, conclusion], environment)]))
    sides = Law((), premises, conclusion).sides
    names = [name for name in (as_name(items_of(each.name)) for each in variables) if name]
    for term in subterms(*sides):
        if isinstance(term, Symbol | Call) and (name := depends_by_its_look(term.name, names)):
            raise sign.failure(
                f"`{term.name}` is one value, which does not change with `{name}`, and so this cannot hold for all "
                f"`{name}` as meant; end its `let` in `for {name}`"
            )
    own = {each: environment.scope.namesake(each) for each in variables if each in symbols_in(*sides)}
    for variable in own:
        if any(symbols_in(*fact.sides) == [variable] for fact in environment.context.assumptions):
            message = (
                f"this holds for every `{variable.name}` of its kind, whatever else is assumed of `{variable.name}`"
            )
            environment.warn(sign, f"{message}; put a bound before \\implies")
    law = Law(tuple(own.values()), premises, conclusion)
    hypothesis = law.map(partial(substitute, symbols={**own})) if own or premises else conclusion
    if environment.scope.runs():
        hypothesis = Settlement(environment.context).hypothesis(hypothesis, sign.location)
    timing.check_reach(hypothesis, sign, environment)
    return hypothesis
