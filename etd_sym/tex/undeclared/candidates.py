"""The undeclared names of a document, each with the ways in which it could be declared."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etd_sym.terms import ACTIONS, STATES, Kind, Size, Symbol
from etd_sym.tex.names import as_name
from etd_sym.tex.parser.items import Items, holds, show, texts
from etd_sym.tex.parser.vocabulary import GREEK
from etd_sym.tex.patterns import items_of, units
from etd_sym.tex.undeclared import habits
from etd_sym.tex.undeclared.forms import INDEX_HOLE, SYMBOL_HOLE, TIME_HOLE, Form, Forms, Place
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.roles import (
    FUNCTION,
    IN_A_SCRIPT,
    RUN,
    TABLE,
    VALUE,
    Option,
    Register,
    Roles,
    Unknown,
)
from etd_sym.tex.undeclared.survey import Survey
from etd_sym.tex.undeclared.uses import Use, arguments_in

_PAIRS = r"S \times A"
_MOST_SIZES = 3
_OF_VECTORS = Hint.TRANSPOSED | Hint.MEASURED | Hint.AFTER_A_ROW

_Kind = tuple[str, float, bool]
"""With its cost, and whether it says more than a use could show."""


class _Run(NamedTuple):
    visits: list[Use]
    letters: list[str]
    transitions: str


def unknowns_in(survey: Survey) -> list[Unknown]:
    run = _run(survey)
    found = _Candidates(survey).unknowns(run)
    for unknown in found:
        unknown.options.sort(key=lambda option: option.cost)
        name = as_name(items_of(unknown.name)) or as_name(items_of(unknown.name)[:-1])
        later = survey.declared_at.get((survey.frames[unknown.position], name)) if name else None
        unknown.declared_at = later[1] if later and later[0] >= unknown.position else None
    return found


def _run(survey: Survey) -> _Run | None:
    """If an expectation is over a run, takes its states and actions out of the survey, and puts its transitions in."""
    letters = habits.VISITED_STATES | habits.VISITED_ACTIONS
    visits = [
        use
        for use in survey.uses
        if use.unit.base.text in letters and texts(use.unit.scripts) == ["_"] and not use.hints & IN_A_SCRIPT
    ]
    inside = {use.letter for use in visits if use.hints & Hint.IN_A_RUN and use.hints & (Hint.ARGUMENT | Hint.ALONE)}
    state = min(inside & habits.VISITED_STATES, default=None)
    if state is None:
        return None
    action = {"S": "A", "s": "a", "X": "U", "x": "u"}[state]
    visits = [use for use in visits if use.letter in (state, action, "A")]
    taken, visited = set(visits), {use.letter for use in visits}
    survey.uses[:] = [use for use in survey.uses if use not in taken]
    for walk in survey.walks.values():
        walk.visited |= visited
    position = visits[0].position
    meanings = survey.walks[position].environment.meanings.values()
    declared = [
        each
        for each in meanings
        if isinstance(each, Symbol) and each.kind is Kind.STOCHASTIC and each.shape.columns == STATES
    ]
    if declared:
        has_actions = declared[0].shape.rows != STATES
        name = declared[0].name
    else:
        has_actions = any(use.letter != state for use in visits) or any(use.hints & Hint.POLICY for use in survey.uses)
        own = (use for use in survey.uses if use.letter in habits.TRANSITIONS and use.bracket and not use.unit.scripts)
        name = str(next((use.unit.base for use in own), "P"))
        for use in survey.imply(name + (r"(s' \mid s, a)" if has_actions else r"(s' \mid s)"), position)[1:]:
            use.hints |= Hint.SPELLING
        survey.uses.sort(key=lambda use: use.position)
    action = next((use.letter for use in visits if use.letter != state), action)
    return _Run(visits, [state, action] if has_actions else [state], name)


class _Candidates:
    def __init__(self, survey: Survey):
        self._survey = survey
        self._roles = Roles(survey)
        self._values = Register(survey)
        self._forms: dict[Unknown, list[Form]] = {}
        self._spare: list[Unknown] = []
        self._gather()

    def _gather(self) -> None:
        """Each use goes to the name that it is a form of: v_0 to v_k, and r to r(s, a)."""
        reader, roles = Forms(self._roles), self._roles
        forms = [
            reader.of(use)
            for use in self._survey.uses
            if not use.hints & (IN_A_SCRIPT | Hint.SPELLING | Hint.LOCAL | Hint.BOUND | Hint.SET)
            and not roles.of(use.unit.items, use.position)
            and not roles.is_whole([use.unit.base], use.position)
        ]
        sequences = {form.stem for form in forms if form.times}
        for at, form in enumerate(forms):
            if sequences and (term := reader.of(form.use, counts_numbers=True)).stem in sequences:
                forms[at] = term
        widths: dict[str, int] = {}
        for form in forms:
            widths[form.stem] = max(widths.get(form.stem, 0), len(form.places))
        drawn = {form.stem for form in forms if any(place.is_drawn for place in form.places) or form.use.letter == "pi"}
        for form in forms:
            width = widths[form.stem] if form.stem in drawn else len(form.places) or widths[form.stem]
            unknown = self._values.get((form.stem, width), form.use.position)
            unknown.uses.append(form.use)
            self._forms.setdefault(unknown, []).append(form)

    def unknowns(self, run: _Run | None) -> list[Unknown]:
        for unknown, forms in self._forms.items():
            unknown.options = list(self._options(unknown, forms))
        if run:
            visits = run.visits
            written = [unit.items for use in visits for unit in units(use.unit.scripts[0].inside)]
            time, hole = self._roles.hole(None, written, (), visits[0].position)
            names = ", ".join(_fill(f"{letter}_{TIME_HOLE}", TIME_HOLE, [time]) for letter in run.letters)
            option = Option(names, f"trajectory of {run.transitions}", RUN, is_open=True, needs=(hole,) if hole else ())
            self._spare.append(Unknown(visits[0].position, visits, names, [option]))
        return [each for each in (*self._roles.unknowns(), *self._forms, *self._spare) if each.options]

    def _options(self, unknown: Unknown, forms: list[Form]) -> Iterator[Option]:
        form = max(forms, key=lambda each: (len(each.places), any(place.is_drawn for place in each.places)))
        needs: list[Unknown] = []
        holes: list[str] = []
        for number in range(len(form.times)):
            written = [
                each for one in forms if one.times[number:] for each in one.times[number] if each[0].text.islower()
            ]
            holes.append(self._hole(None, written, holes, unknown, needs))
        symbols = [show(each) for each in forms[0].symbols]
        ending = f" for {', '.join(symbols)}" * bool(symbols)

        def filled(text: str) -> str:
            return _fill(_fill(text, SYMBOL_HOLE, symbols), TIME_HOLE, holes)

        name = filled(form.stem)
        unknown.name = name.replace(INDEX_HOLE, r"\cdot")
        unknown.indices = [
            index for place in form.places if (index := self._roles.of(place.written, form.use.position))
        ]
        order = FUNCTION if symbols else TABLE if holes else VALUE
        if not form.is_split:
            for kind, cost, is_open in self._kinds(unknown, form):
                yield Option(name, kind + ending, order, cost, is_open, tuple(needs))
        if places := form.places or self._places_of_a_source(unknown):
            indices: list[str] = []
            for place in places:
                indices.append(self._hole(place.size, [place.written], indices, unknown, needs))
            pattern = _fill(filled(form.pattern), INDEX_HOLE, indices)
            if not form.places:
                pattern += rf"({indices[0]} \mid {', '.join(indices[1:])})"
            ending = ending or f" for {', '.join(indices)}" * (as_name(items_of(pattern)) is not None)
            for kind, cost, is_open in self._kinds_of_a_table(unknown, form, places, indices):
                yield Option(pattern, kind + ending, max(order, TABLE), cost, is_open, tuple(needs))
        elif not symbols:
            yield from self._functions(unknown, name, needs)

    def _hole(
        self, size: Size | None, written: Sequence[Items], taken: list[str], owner: Unknown, needs: list[Unknown]
    ) -> str:
        name, unknown = self._roles.hole(size, written, taken, owner.position)
        needs += [unknown] if unknown else []
        return name

    def _places_of_a_source(self, unknown: Unknown) -> list[Place]:
        """Of transitions that are written without their indices, as in s' \\sim P."""
        if unknown.uses[0].letter in habits.TRANSITIONS and self._has_actions(unknown):
            for use in (use for use in unknown.uses if len(use.drawn) == 1):
                return [Place(STATES, use.drawn[0], True), Place(STATES, items_of("s")), Place(ACTIONS, items_of("a"))]
        return []

    # Plain names.

    def _kinds(self, unknown: Unknown, form: Form) -> Iterator[_Kind]:
        sets = [place.size for place in form.places]
        if sets in ([], [STATES], [STATES, ACTIONS], [ACTIONS, STATES]):
            yield from self._policies(unknown, form)
        if sets not in ([], [STATES], [STATES, STATES]):
            return
        first, hints = unknown.uses[0], unknown.hints
        costs = habits.costs_of_ranks(first.unit, hints)
        for use in unknown.uses:
            if isinstance(use.like, Symbol):
                costs[len(use.like.shape.axes)] -= 2
            if use.within and str(use.within[0]) == r"\mathbb{R}":
                costs[len(use.within[1:2]) + holds(use.within[-1].inside, [r"\cdot"])] -= 5
            if use.said and not sets:
                yield use.said, -2, True
        is_a_source = any(use.drawn for use in unknown.uses) or any(place.is_drawn for place in form.places)
        unknown.is_plain = bool(sets) and not self._has_vectors_as_entries(unknown)
        if not sets and not is_a_source:
            yield "real", costs[0], first.letter in habits.TIMES  # it may be whole
        if len(sets) < 2:
            is_shown = sets or (is_a_source and first.letter not in habits.TRANSITIONS)
            yield from self._vectors(unknown, 0 if is_shown else costs[1], bool(sets), is_a_source)
        if sets[1:] or (not sets and (costs[2] < min(costs) + 6 or hints & Hint.SQUARE)):
            yield from self._matrices(unknown, 0 if sets else costs[2], bool(sets), is_a_source)

    def _policies(self, unknown: Unknown, form: Form) -> Iterator[_Kind]:
        letter, hints = unknown.uses[0].letter, unknown.hints
        gives_an_action = any(
            each.use.hints & (Hint.CHOOSES | Hint.AMONG_OTHERS | Hint.PICKS) and len(each.places) == 1
            for each in self._forms[unknown]
        )
        is_shown = gives_an_action or bool(hints & Hint.POLICY) or [ACTIONS] in self._drawn(unknown)
        is_shown |= any(place.is_drawn and place.size == ACTIONS for place in form.places)
        is_shown |= any(isinstance(use.like, Symbol) and use.like.shape == (STATES, ACTIONS) for use in unknown.uses)
        is_shown |= (
            letter == "pi" and len(form.places) != 1 and (self._has_actions(unknown) or bool(hints & Hint.LISTED))
        )
        if is_shown or (letter in habits.POLICIES and self._has_actions(unknown)):
            cost = -2 if is_shown else 3
            yield "policy", cost + 3 * gives_an_action, True
            yield "deterministic policy", cost + 3 * (not gives_an_action), True

    def _vectors(self, unknown: Unknown, cost: float, has_entries: bool, is_a_source: bool) -> Iterator[_Kind]:
        letter, hints = unknown.uses[0].letter, unknown.hints
        is_usual = letter in habits.DISTRIBUTIONS and (letter == "d" or not hints & (Hint.MEASURED | Hint.APPLIED_TO))
        kind = "positive " * bool(hints & Hint.WEIGHT) + ("distribution" if is_a_source or is_usual else "vector")
        is_a_parameter = letter in habits.PARAMETERS | habits.FEATURES and self._has_features()
        of_states, of_others = (
            (2, 0) if not has_entries and (is_a_parameter or self._lacks_states(unknown)) else (0, 1.5)
        )
        yield kind, cost + of_states, kind != "vector"
        yield f"row {kind}", cost + of_states + 2.5, kind != "vector"
        for at, size in enumerate(self._sizes(unknown)):
            is_over_pairs = size == _PAIRS and (letter in ("Q", "q") or [STATES, ACTIONS] in self._drawn(unknown))
            yield f"{kind}({size})", -1 if is_over_pairs else cost + of_others + at / 2, kind != "vector"

    def _matrices(self, unknown: Unknown, cost: float, has_entries: bool, is_a_source: bool) -> Iterator[_Kind]:
        letter, sizes = unknown.uses[0].letter, self._sizes(unknown)
        is_usual = letter in habits.TRANSITIONS and not unknown.hints & Hint.SQUARE
        kind = "stochastic matrix" if is_a_source or is_usual else "matrix"
        of_states, of_others = (3, 0) if not has_entries and self._lacks_states(unknown) else (0, 1.5)
        of_features = 2.5 * (letter in habits.FEATURES and not has_entries)
        yield kind, cost + of_states, kind != "matrix"
        for at, size in enumerate(sizes):
            shapes = {f"{size}, {size}": of_others}
            if not has_entries:
                gain = of_features * (size != _PAIRS)
                shapes |= {f"S, {size}": of_states + 2 - gain, f"{size}, S": of_states + 2.2 - gain}
                shapes |= {f"{size}, {other}": 2.5 for other in sizes if other not in (size, _PAIRS)}
            yield from ((f"{kind}({shape})", cost + more + at / 2, kind != "matrix") for shape, more in shapes.items())

    def _drawn(self, unknown: Unknown) -> list[list[Size | None]]:
        """The sets of what is drawn from it, at each place."""
        return [[self._roles.set_of(each, use.position) for each in use.drawn] for use in unknown.uses if use.drawn]

    def _has_vectors_as_entries(self, unknown: Unknown) -> bool:
        is_shown = any(form.places and form.use.hints & _OF_VECTORS for form in self._forms[unknown])
        return is_shown or unknown.uses[0].letter in habits.FEATURES

    def _lacks_states(self, unknown: Unknown) -> bool:
        """Whether all the sizes that are declared or shown are others."""
        sizes = self._survey.walks[unknown.uses[-1].position].environment.scope.sizes() - {1}
        sizes |= set(self._survey.sizes)
        return bool(sizes) and STATES not in sizes | self._roles.sets

    def _has_features(self) -> bool:
        return not self._roles.letters.isdisjoint(habits.FEATURES)

    def _has_actions(self, unknown: Unknown) -> bool:
        context = self._survey.walks[unknown.position].environment.context
        return ACTIONS in self._roles.sets or any(index.size == ACTIONS for index in context.states)

    def _sizes(self, unknown: Unknown) -> list[str]:
        """Other than the number of states: those that the document has, and else one for features."""
        environment = self._survey.walks[unknown.uses[-1].position].environment
        own = [show(each.within[-1].inside[:1]) for each in unknown.uses if texts(each.within[1:]) == ["^"]]
        declared = sorted(map(str, environment.scope.sizes() - {STATES, ACTIONS, 1}))
        sizes = [
            each
            for each in dict.fromkeys([*own, *declared, *map(str, self._survey.sizes)])
            if re.fullmatch(r"[a-zB-RT-Z]|[0-9]+", each)
        ]
        if not any(map(str.isalpha, sizes)) and self._has_features():
            sizes[:0] = [letter for letter in "dknmpq" if letter not in self._roles.letters | environment.letters][:1]
        return sizes[:_MOST_SIZES] + [_PAIRS] * (self._has_actions(unknown) or {"Q", "T"} <= self._roles.letters)

    # Patterns.

    def _kinds_of_a_table(
        self, unknown: Unknown, form: Form, places: list[Place], indices: list[str]
    ) -> Iterator[_Kind]:
        letter, sizes = unknown.uses[0].letter, [place.size for place in places]
        over = [index for index, place in zip(indices, places, strict=True) if place.is_drawn]
        if not over and letter in habits.TRANSITIONS and sizes.count(STATES) == 2 and sizes[2:]:
            over = [[index for index, size in zip(indices, sizes, strict=True) if size == STATES][-1]]
        if not over and any(len(use.drawn) == len(places) for use in unknown.uses):
            over = indices
        has_a_plain_form = not form.is_split and form.places and set(sizes) == {STATES} and not sizes[2:]
        is_a_vector = self._has_vectors_as_entries(unknown)
        if not has_a_plain_form:
            unknown.is_plain = not is_a_vector
            if over:
                yield f"distribution over {', '.join(over)}", -1 if not form.places else 0, True
            yield "real", 2 if over else 0, False
        cost = -0.5 if letter in habits.FEATURES and letter != "psi" else 1 if is_a_vector else 4
        for at, size in enumerate([*(each for each in self._sizes(unknown) if each != _PAIRS), ""]):
            yield f"vector({size})" if size else "vector", cost + at, True

    def _functions(self, unknown: Unknown, name: str, needs: list[Unknown]) -> Iterator[Option]:
        """For a name that is applied to something wherever it stands."""
        letter, uses = unknown.uses[0].letter, unknown.uses
        called = [use for use in uses if use.bracket and not use.bracket.spaced]
        lists = [arguments_in(use.bracket) for use in called if use.bracket]
        is_called = (
            len(called) == len(uses) and all(lists) and any(not holds(each[0], "+-") or each[1:] for each in lists)
        )
        if not is_called and not self._is_an_operator(unknown):
            return
        lists = [each for each in lists if each] + [
            [use.operand.items] for use in uses if use.operand and use not in called
        ]
        count = len(lists[0])
        holes: list[str] = []
        needs = list(needs)
        for number in range(count):
            holes.append(self._argument([each[number] for each in lists if each[number:]], holes, unknown, needs))
        separator = (
            r" \| " if called and called[0].bracket and holds(called[0].bracket.inside, [r"\parallel"]) else ", "
        )
        is_usual = letter == "T" or (
            letter in habits.OPERATORS and (is_called or uses[0].unit.base.text == r"\mathcal" or letter == "Gamma")
        )
        cost = (
            -4
            if count > 1
            else -3
            if is_usual
            else -1
            if is_called and not habits.is_a_coefficient(letter) and habits.usual_rank(uses[0].unit) < 2
            else 3.5
        )
        is_an_array = count == 1 and (
            not is_called or letter in ("T", "B", "Gamma") or bool(unknown.hints & _OF_VECTORS)
        )
        kinds = ["vector", *(f"vector({size})" for size in self._sizes(unknown))]
        kinds.sort(key=lambda kind: not (_PAIRS in kind and holes[0].startswith("Q")))
        kinds.insert(len(kinds) * is_an_array, "real")
        for at, kind in enumerate(kinds):
            pattern = f"{name}({separator.join(holes)})"
            yield Option(pattern, f"{kind} for {', '.join(holes)}", FUNCTION, cost + at, True, tuple(needs))

    def _is_an_operator(self, unknown: Unknown) -> bool:
        """Whether it may be one."""
        letter, forms = unknown.uses[0].letter, self._forms[unknown]
        is_applied = any(use.operand for use in unknown.uses) and not any(form.places for form in forms)
        return letter[:1].isupper() and letter not in habits.TRANSITIONS and is_applied

    def _argument(self, written: list[Items], taken: list[str], owner: Unknown, needs: list[Unknown]) -> str:
        """A name for a hole of a function, which has the hole's shape."""
        walk = self._survey.walks[owner.position]
        for items in written:
            text, meaning = show(items), walk.meaning(items)
            if not as_name(items) or text in taken:
                continue
            if isinstance(meaning, Symbol) and not meaning.kind.whole:
                return text
            found = next(filter(None, (self._values.find((text, width), owner.position) for width in range(3))), None)
            if found and found is not owner and not self._is_an_operator(found):
                found.position = min(found.position, owner.position)
                needs.append(found)
                return text
        used = self._roles.letters | walk.environment.letters
        text = next(
            (
                each
                for primes in range(99)
                for letter in "xyzuwv"
                if letter not in used and (each := letter + "'" * primes) not in (spare.name for spare in self._spare)
            ),
            "",
        )
        kinds = ["vector", "real", *(f"vector({size})" for size in self._sizes(owner)), "policy"]
        options = [Option(text, kind, VALUE, at / 2, True) for at, kind in enumerate(kinds)]
        self._spare.append(Unknown(owner.position, [], text, options, is_needed=False))
        needs.append(self._spare[-1])
        return text


def _fill(text: str, hole: str, names: Sequence[str]) -> str:
    for name in names:
        before, found, after = text.partition(hole)
        is_bare = before.endswith(("_", "^")) and len(name) > 1 and name not in GREEK
        text = before + (f"{{{name}}}" if is_bare else name) * bool(found) + after
    return text
