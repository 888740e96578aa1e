"""The clauses of an aside. Each runs from one linking phrase, bracket or mark of punctuation to the next."""

from dataclasses import dataclass, field

from etd_sym.tex.parser import english
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.wording import FORMULA, LABEL, PAUSE, Word

_EMPTY_WORDS = english.FILLERS | {FORMULA, LABEL}


@dataclass
class Clause:
    role: Role
    link: str = ""
    after_pause: bool = False
    words: list[Word] = field(default_factory=list)

    @property
    def formulas(self) -> list[Word]:
        return [word for word in self.words if word.text == FORMULA]

    @property
    def content(self) -> list[str]:
        """The words that carry meaning."""
        return [word.text for word in self.words if word.text not in _EMPTY_WORDS]

    @property
    def said(self) -> set[str]:
        return {*self.content} - english.VERBS

    @property
    def has_verb(self) -> bool:
        return not english.VERBS.isdisjoint(self.content)

    @property
    def states(self) -> bool:
        return any(word.is_statement for word in self.words)

    @property
    def subject(self) -> list[Word]:
        """What stands before any "of" or "to"."""
        ends = [position for position, word in enumerate(self.words) if word.text in ("of", "to")]
        return self.words[: min(ends, default=None)]

    @property
    def head(self) -> str:
        """The noun that the phrase is built round."""
        return next((word.text for word in reversed(self.subject) if word.text not in _EMPTY_WORDS), "")


def clauses_in(wording: list[Word]) -> list[Clause]:
    clauses = [Clause(Role.NONE)]
    position = 0
    while position < len(wording):
        word, current = wording[position], clauses[-1]
        ahead = tuple(each.text for each in wording[position : position + english.LONGEST_LINK])
        link = next((ahead[:length] for length in range(len(ahead), 0, -1) if ahead[:length] in english.LINKS), ())
        is_fresh = not current.words and current.role not in (Role.CAUSE, Role.EVERY, Role.CONDITION, Role.PLACE)
        if link:
            clauses.append(Clause(english.LINKS[link], " ".join(link), current.after_pause and not current.words))
        elif word.text in (PAUSE, "(", ")"):
            clauses.append(Clause(Role.NONE, after_pause=True))
        elif is_fresh and english.action_in(word.text) and ahead[1:2] != ("of",):  # "square of x" names a term
            clauses.append(Clause(Role.ACTION, word.text))
        else:
            current.words.append(word)
        position += len(link) or 1
    return [clause for clause in clauses if clause.words or clause.link]
