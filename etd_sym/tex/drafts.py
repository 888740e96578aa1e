"""A claim while its file is being read: its ID, and what `expect`, `by`, `note` and `repairs` say of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count

from etd_sym.terms import Claim, Context, Location, ReadError, Step, Verdict
from etd_sym.tex.directives import Directive, Passage, suggestion
from etd_sym.tex.formula import Link
from etd_sym.tex.tokens import ReadFailure


@dataclass
class Draft:
    location: Location
    section: str
    id: str | None = None
    limit: Passage | None = None
    source: str = ""
    tag: str = ""
    links: list[Link] = field(default_factory=list)
    context: Context = field(default_factory=Context)
    modifiers: list[Directive] = field(default_factory=list)
    failure: ReadFailure | None = None
    misannotated: bool = False  # the failure is not in the formula, so `expect error` does not excuse it

    def fail(self, failure: ReadFailure, misannotated: bool = False) -> None:
        if self.failure is None:
            self.failure, self.misannotated = failure, misannotated

    def finish(self, name: str, earlier: Collection[str]) -> tuple[Claim, list[ReadError]]:
        """The claim and its errors. `earlier` holds the IDs that it may refer to."""
        faults: list[ReadFailure] = []
        links = [] if self.failure else self.links
        expected, expects_error = self._expectation(len(links), faults)
        claim = Claim(
            id=name,
            steps=tuple(
                Step(f"{name}.{number}", link.relation, self.context, link.location, link.continues)
                for number, link in enumerate(links, start=1)
            ),
            location=self.location,
            source=self.source,
            tag=self.tag,
            section=self.section,
            note=" ".join(note.text for note in self._arguments("note") if note.text),
            expected=expected,
            expects_error=expects_error,
            hints=self._references("by", earlier, faults),
            repairs=self._references("repairs", earlier, faults),
        )
        errors = [ReadError(fault.location, fault.message, claim=name) for fault in faults]
        if self.failure:
            excused = expects_error and not self.misannotated
            errors.insert(0, ReadError(self.failure.location, self.failure.message, claim=name, expected=excused))
        return claim, errors

    def _arguments(self, word: str) -> list[Passage]:
        return [modifier.argument for modifier in self.modifiers if modifier.word == word]

    def _expectation(self, steps: int, faults: list[ReadFailure]) -> tuple[tuple[Verdict, ...], bool]:
        lines = self._arguments("expect")
        faults += [ReadFailure(line.location, "a claim has one `expect`; this is another") for line in lines[1:]]
        if lines and lines[0].text.lower() == "error":
            return (), True
        try:
            return _verdicts(lines[0], steps) if lines else (), False
        except ReadFailure as fault:
            faults.append(fault)
            return (), False

    def _references(self, word: str, earlier: Collection[str], faults: list[ReadFailure]) -> tuple[str, ...]:
        names = []
        for line in self._arguments(word):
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
