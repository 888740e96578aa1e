"""A claim while its file is being read: its ID, and what `expect`, `by` and the like say of it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from etd_sym.terms import Binding, Claim, Context, Location, Purpose, ReadError, ReadWarning, Stated, Step, Verdict
from etd_sym.tex.citations import WrittenBinding, bind, read_purposes, split_at_with
from etd_sym.tex.claim import Reading
from etd_sym.tex.directives import Directive, Passage, suggestion
from etd_sym.tex.tokens import ReadFailure


@dataclass
class Draft:
    word: str  # `check` or `claim`
    location: Location
    section: str
    id: str | None = None
    limit: Passage | None = None
    clause: Passage | None = None  # after `for`
    source: str = ""
    tag: str = ""
    reading: Reading = field(default_factory=Reading)
    context: Context = field(default_factory=Context)
    directives: tuple[Stated, ...] = ()
    warnings: list[ReadWarning] = field(default_factory=list)
    modifiers: list[Directive] = field(default_factory=list)
    bindings: list[WrittenBinding] = field(default_factory=list)
    faults: list[ReadFailure] = field(default_factory=list)  # in what is said of it; they cost it no step
    failure: ReadFailure | None = None
    misannotated: bool = False  # the failure is not in the formula, so `expect error` does not excuse it

    def fail(self, failure: ReadFailure, misannotated: bool = False) -> None:
        if self.failure is None:
            self.failure, self.misannotated = failure, misannotated

    def finish(
        self, name: str, earlier: Mapping[str, Claim], shelves: Sequence[Callable[[], Sequence[Claim]]]
    ) -> tuple[Claim, list[ReadError]]:
        """The claim and its errors. It may refer to the `earlier` claims, and cite those on the `shelves` too."""
        faults = list(self.faults)
        cited = [split_at_with(line)[0] for line in self.arguments("by")]
        lemmas = earlier
        for shelf in shelves:
            if any(item.text not in lemmas for line in cited for item in line.items()):
                lemmas = {**{claim.id: claim for claim in shelf()}, **lemmas}
        reading = Reading(failures=[self.failure]) if self.failure else self.reading
        expected, expects_error = self._expectation(reading.signs, faults)
        if expects_error and reading.failures:  # it speaks of the whole claim
            reading = Reading(failures=reading.failures[:1])
        steps = tuple(
            Step(
                f"{name}.{number}",
                relation,
                self.context,
                at,
                continues,
                reading.premises,
                dropped,
                self.directives,
                source,
            )
            for number, relation, at, continues, dropped, source in reading.links
        )
        claim = Claim(
            id=name,
            steps=steps,
            location=self.location,
            source=self.source,
            tag=self.tag,
            section=self.section,
            note=" ".join(note.text for note in self.arguments("note") if note.text),
            expected=expected,
            expects_error=expects_error,
            hints=_references("by", cited, lemmas, faults),
            repairs=_references("repairs", self.arguments("repairs"), earlier, faults),
            bindings=self._bound(lemmas, faults),
            purposes=self._purposes(steps, faults),
        )
        excused = expects_error and not self.misannotated
        errors = [ReadError(each.location, each.message, claim=name, expected=excused) for each in reading.failures]
        return claim, errors + [ReadError(fault.location, fault.message, claim=name) for fault in faults]

    def premises(self) -> int | None:
        lines = self.arguments("premises")
        if lines[1:]:
            raise ReadFailure(lines[1].location, "a claim has one `premises`; this is another")
        if lines and not re.fullmatch(r"[0-9]{1,4}\.?", lines[0].text):
            raise ReadFailure(lines[0].location, "`premises` needs a number of relation signs, as in `premises 1`")
        return int(lines[0].text.rstrip(".")) if lines else None

    def arguments(self, word: str) -> list[Passage]:
        return [modifier.argument for modifier in self.modifiers if modifier.word == word]

    def expects_error(self) -> bool:
        return any(line.text.lower() == "error" for line in self.arguments("expect")[:1])

    def _expectation(self, steps: int, faults: list[ReadFailure]) -> tuple[tuple[Verdict, ...], bool]:
        lines = self.arguments("expect")
        faults += [ReadFailure(line.location, "a claim has one `expect`; this is another") for line in lines[1:]]
        if self.expects_error():
            return (), True
        try:
            return _verdicts(lines[0], steps) if lines else (), False
        except ReadFailure as fault:
            faults.append(fault)
            return (), False

    def _bound(self, lemmas: Mapping[str, Claim], faults: list[ReadFailure]) -> tuple[Binding, ...]:
        bindings = []
        for written in self.bindings:
            try:
                if written.lemma in lemmas and lemmas[written.lemma].steps:
                    bindings.append(bind(written, lemmas[written.lemma]))
            except ReadFailure as fault:
                faults.append(fault)
        return tuple(bindings)

    def _purposes(self, steps: Sequence[Step], faults: list[ReadFailure]) -> tuple[Purpose, ...]:
        try:
            return tuple(purpose for line in self.arguments("purpose") for purpose in read_purposes(line, steps))
        except ReadFailure as fault:
            faults.append(fault)
            return ()


def _references(
    word: str, lines: Sequence[Passage], earlier: Collection[str], faults: list[ReadFailure]
) -> tuple[str, ...]:
    names = []
    for line in lines:
        if not line.items():
            faults.append(ReadFailure(line.location, f"`{word}` needs the ID of an earlier claim"))
        for item in line.items():
            if item.text in earlier:
                names.append(item.text)
            else:
                message = f"`{item.text}` is not the ID of an earlier claim; {suggestion(item.text, earlier)}"
                faults.append(ReadFailure(item.location, message))
    return tuple(dict.fromkeys(names))


def _verdicts(line: Passage, steps: int) -> tuple[Verdict, ...]:
    choices = [verdict.value for verdict in Verdict]
    items = line.items()
    if not items:
        raise ReadFailure(line.location, "`expect` needs a verdict, as in `expect refuted`")
    for item in items:
        if item.text.lower() == "error":
            raise ReadFailure(item.location, "`expect error` speaks of the whole claim, and takes no other verdict")
        if item.text.lower() not in choices:
            advice = suggestion(item.text.lower(), [*choices, "error"])
            raise ReadFailure(item.location, f"`{item.text}` is not a verdict; {advice}")
    if steps and len(items) not in (1, steps):
        has = "1 step" if steps == 1 else f"{steps} steps"
        raise ReadFailure(line.location, f"`expect` lists {len(items)} verdicts, but the claim has {has}")
    return tuple(Verdict(item.text.lower()) for item in items)


def spare_ids(taken: Collection[str | None]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"claim-{number}") not in taken)
