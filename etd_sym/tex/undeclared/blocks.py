"""The errors for undeclared names: one for each statement, and each name in the block of only one of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from etd_sym.terms import Location, ReadError, Term
from etd_sym.tex.parser.advice import core
from etd_sym.tex.parser.items import show
from etd_sym.tex.patterns import items_of, units
from etd_sym.tex.scope import Broken
from etd_sym.tex.sources import is_markdown
from etd_sym.tex.statements import Statement
from etd_sym.tex.tokens import ReadFailure
from etd_sym.tex.undeclared.candidates import unknowns_in
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.roles import INDEX, RUN, SET, TABLE, TIME, Unknown
from etd_sym.tex.undeclared.survey import Survey, survey_of
from etd_sym.tex.undeclared.trials import Trials, may_be_mended
from etd_sym.tex.undeclared.uses import Use


def with_blocks(errors: Sequence[ReadError], statements: Sequence[Statement]) -> list[ReadError]:
    """The errors of a document, where those that are due to undeclared names give way to the lines that mend them."""
    try:
        survey = survey_of(statements)
        unknowns = unknowns_in(survey)
        if not any(each.is_needed for each in unknowns):
            return list(errors)
        trials = Trials(survey, unknowns)
        trials.fit()
        wording = _Wording(survey, trials)
    except ReadFailure:  # a name that cannot even be written out; the reader's own errors stand
        return list(errors)
    owners = {
        (failure.location, failure.message): position
        for position, statement in reversed(list(enumerate(statements)))
        for failure in statement.failures
        if statement.is_faulty
    }
    found: list[ReadError] = []
    waiting = sorted(position for position in wording.blocks if not statements[position].is_faulty)
    done: dict[int, str | None] = {}  # with the claim; a file that is loaded twice has its errors twice
    for error in errors:
        position = owners.get((error.location, error.message))
        if position is None or not wording.concerns(position) or done.get(position, error.claim) != error.claim:
            found.append(error)
        elif position not in done:
            done[position] = error.claim
            while waiting and waiting[0] < position:  # a pattern that was declared before its holes
                found += [ReadError(each.location, each.message) for each in wording.failures(waiting.pop(0))]
            error = replace(error, _points_to=wording.offered_elsewhere(position))
            found += [
                replace(error, location=each.location, message=each.message) for each in wording.failures(position)
            ]
    return found


class _Wording:
    def __init__(self, survey: Survey, trials: Trials):
        self._survey, self._trials = survey, trials
        self._chosen, self._forced = trials.chosen(), trials.forced()
        self.blocks: dict[int, list[Unknown]] = {}
        self._used: dict[int, dict[Unknown, Location]] = {}
        for unknown, _ in sorted(self._chosen.items(), key=lambda pair: pair[1].order):
            if not unknown.declared_at and unknown not in trials.refused.get(trials.anchors[unknown], ()):
                self.blocks.setdefault(trials.anchors[unknown], []).append(unknown)
            for use in unknown.uses:
                if use.position >= unknown.position:
                    self._used.setdefault(use.position, {}).setdefault(unknown, use.unit.base.location)
        self._offered = {each for block in self.blocks.values() for each in block}
        self._mended = {
            failure.location
            for position, statement in enumerate(survey.statements)
            for failure in statement.failures
            if (self.concerns(position) or position in trials.failures) and not self._left(position)
        }

    def concerns(self, position: int) -> bool:
        return position in self.blocks or position in self._used

    def offered_elsewhere(self, position: int) -> tuple[Location, ...]:
        """The other statements whose blocks declare a name that this one uses."""
        anchors = {self._trials.anchors[each] for each in self._used.get(position, ()) if each in self._offered}
        return tuple(self._survey.statements[each].location for each in sorted(anchors - {position}))

    def _left(self, position: int) -> Sequence[ReadFailure]:
        """Of a statement that was not tried, only what no declaration could mend is known."""
        if position in self._trials.failures:
            return self._trials.failures[position]
        named = set(self._used.get(position, {}).values())
        reported = self._survey.statements[position].failures
        return [each for each in reported if each.location not in named and not may_be_mended(each)]

    def failures(self, position: int) -> list[ReadFailure]:
        """The one that names the undeclared, and then those that declaring them does not mend."""
        statement = self._survey.statements[position]
        reported = statement.failures[bool(statement.gap) :]
        left = self._left(position)
        same = {(each.location, each.message) for each in reported} & {(each.location, each.message) for each in left}
        places = [each.location for each in reported if (each.location, each.message) not in same]
        places += sorted(self._used.get(position, {}).values(), key=lambda each: (each.line, each.column))
        first = ReadFailure(places[0] if places else statement.start, self._message(position))
        others = [
            each
            if (each.location, each.message) in same
            else ReadFailure(each.location, f"with the declarations that are offered, {each.message}")
            for each in left
        ]
        return [first, *others, *(statement.failures if statement.gap and statement.gap not in self._mended else ())]

    def _message(self, position: int) -> str:
        statement, block = self._survey.statements[position], self.blocks.get(position, [])
        others = [each for each in self._used.get(position, ()) if each not in block]
        parts = [f"{_listed([*others, *block])} not declared"]
        for late in (each for each in others if each.declared_at):
            parts.append(f"move up the declaration of `{late.name}` at {late.declared_at}")
        if earlier := self.offered_elsewhere(position):
            places = " and ".join(map(str, earlier[:3]))
            parts.append(f"paste the lines that are offered for {places}{' and so on' * bool(earlier[3:])}")
        if not block:
            return "; ".join(parts)
        parts.append(
            f"{'also ' * bool(earlier)}paste what follows above the `{statement.word}`, and add your assumptions"
        )
        form = "<!-- etd: {} -->" if is_markdown(statement.location.file) else "% etd: {}"
        return "\n".join(["; ".join(parts), *map(form.format, self._lines(block))])

    def _remark(self, unknown: Unknown) -> str:
        option, first = self._chosen[unknown], unknown.uses[:1]
        remarks = [] if unknown in self._forced else ["a guess"]
        if (
            option.order == TABLE
            and unknown.hints & Hint.IN_A_RUN
            and any(each.order == TIME for hole in option.needs for each in hole.options)
        ):
            remarks = ["a guess, and not random; if it depends on the run, `define` it instead"]
        if option.order == TIME and option.pattern == "T":
            remarks.append("`^T` is then a power, and no transpose")
        if first and option.order not in (SET, INDEX, TIME, RUN) and (near := self._lookalikes(first[0])):
            remarks.append(f"did you mean {' or '.join(f'`{each}`' for each in near[:3])}?")
        return f"  % {'; '.join(remarks)}" if remarks else ""

    def _lookalikes(self, use: Use) -> list[str]:
        """The declared names with its letter. Beside V^\\pi, a new v^\\pi would be refuted for no good reason."""
        walk = self._survey.walks[use.position]
        names = (str(name) for name in walk.environment.meanings if core(name.letter).lower() == use.letter.lower())
        values = [each for each in names if isinstance(walk.meaning(items_of(each)), Term | Broken)]
        patterns = [each.pattern.written for each in walk.environment.notations if not each.pattern.name]
        near = [each for each in (*values, *patterns) if core(str(items_of(each)[0])).lower() == use.letter.lower()]
        scripts = show(use.unit.scripts)
        return [each for each in near if not scripts or show(units(items_of(each))[0].scripts) == scripts]

    def _lines(self, block: Sequence[Unknown]) -> list[str]:
        """Indices and times share a line. Any other name has its own, since its kind may need mending."""
        lines: dict[tuple[str, str, Unknown | None], list[str]] = {}
        for unknown in block:
            option = self._chosen[unknown]
            line = option.word, option.kind + self._remark(unknown), None if option.order in (INDEX, TIME) else unknown
            lines.setdefault(line, []).append(option.pattern)
        return [f"{word} {', '.join(sorted(names))} : {kind}" for (word, kind, _), names in lines.items()]


def _listed(unknowns: Sequence[Unknown]) -> str:
    *most, last = dict.fromkeys(f"`{each.name}`" for each in unknowns)
    return f"{', '.join(most)} and {last} are" if most else f"{last} is"
