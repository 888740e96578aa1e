"""A \\forall, or a word such as "if" or "where", is dropped only if it repeats what is declared or assumed."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from etd_sym.terms import (
    SCALAR,
    STATES,
    Apply,
    Defined,
    Index,
    Kind,
    Relation,
    Shape,
    Sign,
    Spectral,
    Subtract,
    Symbol,
    Zero,
    free_indices,
    symbols_in,
)
from etd_sym.terms.matrices import as_ordered
from etd_sym.tex.kinds import kind_in_prose, relations_of_kind
from etd_sym.tex.names import as_name
from etd_sym.tex.parser.doubts import as_written
from etd_sym.tex.parser.english import MEMBERS, TRAITS, Role
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.prose import Condition
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import RELATIONS, SEMIDEFINITE, SIGNS
from etd_sym.tex.printing import latex
from etd_sym.tex.scope import Meaning
from etd_sym.tex.tokens import ReadFailure

_REVERSED: dict[Sign, Sign] = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_INTERVALS = {"[": (r"\le", r"\le"), "[)": (r"\le", "<"), "(]": ("<", r"\le"), "(": ("<", "<")}
_INFINITIES = (r"\infty", r"+\infty", r"-\infty")


@dataclass
class Range:
    """What the quantifiers of an `assume` say: it holds for all values of the variables that meet the conditions."""

    variables: list[Symbol] = field(default_factory=list)
    conditions: list[Relation] = field(default_factory=list)


def check_restatement(
    condition: Condition, environment: Environment, in_hypothesis: bool, bounds: Range | None = None
) -> list[Symbol | Index]:
    """Gives what it ranges over. In a hypothesis "for every vector" is a new statement, which needs the `bounds`."""
    if condition.role is Role.EVERY and not condition.formulas:
        return [state for state in environment.context.states if not state.chosen]
    if condition.is_in_a_reason:
        _doubt_property(condition, environment)
        return []
    restated = _Restatement(condition, environment)
    if bounds is not None and condition.role is Role.EVERY and restated.is_read:
        listed = [each for each in restated.listed if isinstance(each, Symbol)]
        others = [each for each in dict.fromkeys(restated.ranged) if each not in listed]
        if (listed or others) and len(others) <= 1 and not any(getattr(e, "chosen", False) for e in restated.listed):
            for each in restated.described:
                if not all(_is_among(fact, restated.relations) for fact in relations_of_kind(each, each.kind)):
                    raise condition.owner.failure(
                        f'"{condition.text}" ranges over more values than the kind of `{each.name}` has; declare it so'
                    )
            bounds.variables += listed + others
            kinds = [fact for each in bounds.variables for fact in relations_of_kind(each, each.kind)]
            bounds.conditions += [each for each in restated.relations if not _is_among(each, kinds)]
            return [*restated.listed, *others]
    if not restated.holds:
        raise condition.owner.failure(
            f'"{condition.text}" does not just restate the declarations, so it has two readings: a condition, or a '
            "further claim. Say a condition with `let`, `assume` or `premises`, and part two claims by a comma"
        )
    for variable in restated.variables:
        if isinstance(variable, Symbol) or variable.chosen:
            _check_range(variable, restated, in_hypothesis)
    return [variable for variable in restated.variables if variable in restated.listed]


def _doubt_property(condition: Condition, environment: Environment) -> None:
    if not all(isinstance(environment.meaning_of(formula), Symbol) for formula in condition.formulas):
        return  # of a term or a defined name, it may well be a fact
    if not _Restatement(condition, environment).holds:
        environment.warn(
            condition.owner,
            f'"{condition.text}" is dropped as a reason, and what it names is not assumed; '
            'state a condition with `assume`, and start a reason with "by" or "since"',
        )


def is_known(relation: Relation, environment: Environment) -> bool:
    """Whether it is a declared or assumed fact, as it stands."""
    context = environment.context
    facts = [*context.assumptions]
    facts += [fact for symbol in context.symbols for fact in relations_of_kind(symbol, symbol.kind)]
    facts += [Relation(name, "=", name.body) for name in environment.meanings.values() if isinstance(name, Defined)]
    return _is_among(relation, facts)


def _is_among(relation: Relation, facts: list[Relation]) -> bool:
    relation, facts = _without_zero(relation), [*map(_without_zero, facts)]
    return relation in facts or Relation(relation.right, _REVERSED[relation.sign], relation.left) in facts


def _without_zero(relation: Relation) -> Relation:
    """A \\succ 0 as a kind says it."""
    match as_ordered(relation) and relation.sides:
        case (Spectral(_, Subtract(matrix, Zero())), _):
            return replace(relation, left=Spectral("form", matrix))
        case (_, Spectral(_, Subtract(matrix, Zero()))):
            return replace(relation, right=Spectral("form", matrix))
    return relation


def _check_range(variable: Symbol | Index, restated: "_Restatement", in_hypothesis: bool) -> None:
    """What is claimed for all values must not be checked only for those that the assumptions leave."""
    owner, environment = restated.condition.owner, restated.environment
    is_quantified = restated.condition.role is Role.EVERY or variable in restated.listed
    if variable in environment.parameters:
        return
    if in_hypothesis and is_quantified:
        raise owner.failure(
            f"this hypothesis can hold for every state, but not for every value of `{variable.name}`; "
            "for a symbol, write an `assume` that ends in `for all`"
        )
    of_laws = (fact for law in environment.context.laws for fact in (*law.premises, law.conclusion))
    narrowing = [fact for fact in (*environment.context.assumptions, *of_laws) if variable in variables_of(fact)]
    if not is_quantified:
        narrowing = [fact for fact in narrowing if not _settles_another(fact, variable)]
        narrowing.sort(key=lambda fact: len(variables_of(fact)))
    if isinstance(variable, Symbol) and variable in restated.ranged:
        narrowing += relations_of_kind(variable, variable.kind)
    unsaid = next((fact for fact in narrowing if not _is_among(fact, restated.relations)), None)
    if unsaid is None:
        return
    message = (
        f'"{restated.condition.text}" ranges over more values of `{variable.name}` than are checked, since '
        f"`{latex(unsaid)}` is assumed. Put that inside `begin` and `end`, or declare `{variable.name}` anew there"
    )
    is_an_interval = sum(variable in relation.sides for relation in restated.relations) > 1
    if is_quantified or (is_an_interval and variables_of(unsaid) == {variable}):
        raise owner.failure(message)
    environment.warn(owner, message)


def _settles_another(fact: Relation, variable: Symbol | Index) -> bool:
    """As v = r + \\gamma P v does, which leaves \\gamma free."""
    others = [each for each in variables_of(fact) - {variable} if isinstance(each, Symbol)]
    if fact.sign != "=" or variable in fact.sides:
        return False
    return any(other in fact.sides or other.shape != SCALAR for other in others)


def variables_of(relation: Relation) -> set[Symbol | Index]:
    return {*symbols_in(*relation.sides), *free_indices(relation.left), *free_indices(relation.right)}


class _Restatement:
    """The relations that a condition states, and the variables that it ranges over."""

    def __init__(self, condition: Condition, environment: Environment):
        self.condition, self.environment = condition, environment
        self.relations: list[Relation] = []
        self.listed: list[Symbol | Index] = []  # by name, or as members of a set
        self.ranged: list[Symbol] = []  # those whose range it gives
        self.described: list[Symbol] = []  # those whose whole kind it gives
        self.is_read = self._reads()
        self.holds = self.is_read and all(is_known(relation, environment) for relation in self.relations)

    @property
    def variables(self) -> list[Symbol | Index]:
        """A reminder such as "where x > 0", or a bare "(x > 0)", ranges over nothing."""
        role = self.condition.role
        listed = [each for each in self.listed if role is not Role.ASIDE or isinstance(each, Index)]
        return list(dict.fromkeys([*listed, *(self.ranged if role in (Role.EVERY, Role.CONDITION) else [])]))

    def _reads(self) -> bool:
        if not self.condition.formulas:
            kinds = [symbol.kind for symbol in self.environment.context.symbols]
            return any(self.condition.kind[0] in kind.words.split() for kind in kinds)
        waiting: list[Items] = []  # names, for the set or the bound that follows them
        for formula in self.condition.formulas:
            subject, *domains = split(formula, r"\in")
            if is_a_tuple := texts(subject) == ["("] and not holds(formula, RELATIONS):
                *firsts, subject = split(subject[0].inside, ",")
                waiting += firsts
                if not all(map(self._takes_name, firsts)):
                    return False
            if holds(formula, RELATIONS):
                if domains or not self._takes_relations(formula):
                    return False
                waiting = []
            elif domains:
                names, sets = [*waiting, subject], split(domains[0], r"\cdot")
                if texts(sets[0][1:]) == ["^"] and show(sets[0][1].inside) == str(len(names)) and is_a_tuple:
                    sets = [sets[0][:1]] * len(names)
                if len(sets) != len(names):  # in "for all s, a \in A", the set is not meant for the state
                    names = [name for name in names[:-1] if not self._is_of_another_set(name, domains[0])] + names[-1:]
                    sets = [domains[0]] * len(names)
                if len(domains) > 1 or not all(map(self._takes_member, names, sets)):
                    return False
                if self.condition.kind and not all(map(self._is_of_the_kind, [*waiting, subject])):
                    return False
                waiting = []
            else:
                waiting.append(subject)
                if not self._takes_name(subject):
                    return False
        # "if x" says nothing that can be looked up, and in "for x, y > 0" the bound may be on both.
        plain = [each for each in self.condition.formulas if not holds(each, RELATIONS | {r"\in"})]
        is_bare = self.condition.role is not Role.EVERY and not self.condition.kind and bool(waiting)
        return not is_bare and not (plain and self.ranged and self._shares_a_bound())

    def _is_of_another_set(self, name: Items, domain: Items) -> bool:
        index = self.environment.meaning_of(name)
        return isinstance(index, Index) and self.environment.size_named(domain) not in (None, index.size)

    def _shares_a_bound(self) -> bool:
        return any(
            not holds(first, RELATIONS | {r"\in"})
            and holds(second, RELATIONS)
            and isinstance(self.environment.meaning_of(first), Symbol)
            for first, second in pairwise(self.condition.formulas)
        )

    def _takes_name(self, items: Items) -> bool:
        words = self.condition.kind
        if self.condition.role is Role.EVERY:
            variable = self._variable(items)
            if not words or isinstance(variable, Index):
                return variable is not None and {*words} <= MEMBERS
        if not words or isinstance(self.environment.meaning_of(items), Index):
            return not words and as_name(items) is not None
        if self.condition.role is Role.NONE and {*words} <= TRAITS and words != ["distribution"]:
            return self._has_traits(self.environment.meaning_of(items))
        term = self.environment.with_sizes(
            lambda sizes: Parser(self.environment, sizes).expression(items, items[0])
        ).term
        kind = kind_in_prose(words, term.shape)
        relations = relations_of_kind(term, kind) if kind else []
        is_a_reminder = self.condition.role is not Role.EVERY and "symmetric" not in words
        if kind and kind.definite and kind.form == "symmetric" and is_a_reminder:  # as said of a key matrix
            relations = relations if is_known(relations[0], self.environment) else relations[1:]
        self.relations += relations
        self.ranged += [term] if isinstance(term, Symbol) else []
        self.described += [term] if isinstance(term, Symbol) else []
        return kind is not None

    def _is_of_the_kind(self, name: Items) -> bool:
        """For the words before a membership, as in "for terminal s \\in S"."""
        if isinstance(self.environment.meaning_of(name), Index):
            return {*self.condition.kind} <= MEMBERS
        return self._takes_name(name)

    def _has_traits(self, meaning: Meaning | None) -> bool:
        """Of a symbol that no equation constrains, a trait would be news."""
        if not isinstance(meaning, Symbol):
            return isinstance(meaning, Defined | Apply)
        return any(fact.sign == "=" and meaning in variables_of(fact) for fact in self.environment.context.assumptions)

    def _variable(self, name: Items) -> Symbol | Index | None:
        if as_name(name) is None:
            return None
        meaning = self.environment.meaning_of(name)
        if meaning is None:
            raise self.environment.undeclared(name[0], name[1:], None)
        if not isinstance(meaning, Symbol | Index):
            raise name[0].failure(f"{quote(name)} is defined, so it cannot take every value; declare it with `let`")
        self.listed.append(meaning)
        return meaning

    def _takes_member(self, name: Items, domain: Items) -> bool:
        variable = self._variable(name)
        if not isinstance(variable, Symbol):
            *first, last = split(domain[0].inside, ",") if texts(domain) == [r"\{"] else [domain]
            last = last if list(map(show, first)) in (["1", r"\dots"], ["1", "2", r"\dots"]) else domain
            size = self.environment.size_named(domain[0].inside if texts(domain) == ["["] else last)
            return variable is not None and size is not None and (variable.bound or size == variable.size)
        self.ranged.append(variable)
        if len(domain) == 1 and domain[0].text in _INTERVALS and len(ends := split(domain[0].inside, ",")) == 2:
            lower, upper = (Item(sign, domain[0].location) for sign in _INTERVALS[domain[0].text])
            bounds = [[*ends[0], lower, *name], [*name, upper, *ends[1]]]
            finite = [bound for bound, end in zip(bounds, ends, strict=True) if show(end) not in _INFINITIES]
            return all(map(self._takes_relations, finite))
        shape, kind = self._real_space(domain, variable)
        self.relations += relations_of_kind(variable, kind)
        self.described.append(variable)
        if shape is not None and len(variable.shape.axes) == 1 < len(variable.shape.sets):  # a table over pairs
            return shape.sets == variable.shape.sets
        return shape is not None and Sizes(self.environment.context.fixed_sizes).fit(shape, variable.shape)

    def _real_space(self, domain: Items, variable: Symbol) -> tuple[Shape | None, Kind]:
        if texts(domain) in ([r"\Delta", "("], [r"\Delta", "_"]):  # the simplex
            size = self.environment.size_named(domain[1].inside)
            return Shape(size, 1) if size else None, Kind.DISTRIBUTION
        scripts = {script.text: script for script in domain[1:]}
        below = show(scripts.pop("_").inside).replace(" ", "") if "_" in scripts else ""
        kinds = {"": Kind.ANY, "+": Kind.NONNEGATIVE, r"\ge0": Kind.NONNEGATIVE, ">0": Kind.POSITIVE}
        is_real = show(domain[:1]) in (r"\mathbb{R}", r"\mathbf{R}", r"\Re") and {*scripts} <= {"^"}
        if not is_real or below not in kinds or len(texts(domain)) > 3:
            return None, Kind.ANY
        if not scripts:
            return SCALAR, kinds[below]
        power, context = show(scripts["^"].inside), self.environment.context
        is_free = variable.shape.axes == (STATES,) and STATES not in context.fixed_sizes
        if is_free and power == "n" and power not in {*self.environment.letters, *self.environment.scope.size_names()}:
            return variable.shape, kinds[below]  # the usual letter for the number of states
        sizes = [self.environment.size(part, scripts["^"]) for part in split(scripts["^"].inside, r"\cdot")]
        return Shape(*[*sizes, 1][:2]) if len(sizes) <= 2 else None, kinds[below]

    def _takes_relations(self, items: Items) -> bool:
        signs = [item for item in items if item.text in RELATIONS]

        def read(sizes: Sizes) -> list[Relation]:
            parser = Parser(self.environment, sizes)
            sides = [parser.expression(side, self.condition.owner) for side in split(items, *RELATIONS)]
            pairs = zip(signs, pairwise(sides), strict=True)
            return [parser.build.relation(left, sign, right) for sign, (left, right) in pairs]

        try:
            relations = self.environment.with_sizes(read)
        except ReadFailure:
            return False
        self.relations += relations
        self.ranged += [side for each in relations for side in as_written(each).sides if isinstance(side, Symbol)]
        return not self.condition.kind and all(sign.text in (*SIGNS, *SEMIDEFINITE, ":=", "=:") for sign in signs)
