"""An author's macros: replacing one use by its text, and which meanings are in force after groups and conditionals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from etd_sym.tex import latex
from etd_sym.tex.stream import MAX_REREAD, Exhausted, Stream
from etd_sym.tex.tokens import ReadFailure, Token

MAX_EXPANSION = 100_000
MAX_FORKS = 255
MAX_GROUPS = 1_000

DIGITS = tuple("123456789")
UNDEFINED = (r"\undefined", r"\@undefined")
CLASS = "a class"  # recorded like a package, once any class is loaded
UNKNOWN_PACKAGE = "an unknown package"


class Dialect(Enum):
    """The program that carries a definition out."""

    LATEX = auto()
    PANDOC = auto()  # a name that is built in is free to take
    MATHJAX = auto()  # so is any other, and a definition outlasts its group


class Primitive(Token):
    """A command in its built-in meaning, as `\\let` saves it: no later macro of that name replaces it."""


@dataclass(frozen=True, eq=False)
class Macro:
    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None  # of the first argument, if that is optional
    takes_size: bool = False  # a paired delimiter, which may be followed by a star or by [\big]
    obstacle: str = ""  # why it cannot be expanded in a formula, if it cannot
    runs_in_prose: bool = False  # in spite of the obstacle
    candidates: tuple[Macro, ...] = ()  # what it may mean, if that is in doubt
    may_be_undefined: bool = False

    @property
    def alias(self) -> str:
        """The built-in command that this is another name for, if any."""
        return self.body[0].text if len(self.body) == 1 and type(self.body[0]) is Primitive else ""

    def reads_like(self, other: Macro | None) -> bool:
        return self is other or (other is not None and not self.obstacle and self._wording() == other._wording())

    def _wording(self) -> tuple[object, ...]:
        texts = [
            None if part is None else [(token.text, type(token)) for token in part]
            for part in (self.body, self.default)
        ]
        return self.arity, self.takes_size, self.obstacle, texts

    def expand(self, use: Token, stream: Stream) -> list[Token]:
        """Take the arguments from the stream. The macro's own tokens are located at its use."""
        arguments = self._arguments(use, stream)
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)  # "##" gives "#"
                if token.text in DIGITS[: self.arity]:
                    result += arguments[int(token.text) - 1]
                    if len(result) > MAX_EXPANSION:
                        break
                    continue
            result.append(replace(token, location=use.location))
        if result:
            result[0] = replace(result[0], space_before=use.space_before, after_blank_line=use.after_blank_line)
        return result

    def _arguments(self, use: Token, stream: Stream) -> list[list[Token]]:
        arguments = []
        if self.takes_size and not stream.accept("*"):
            stream.options()
        if self.default is not None:
            given = stream.optional_argument()
            default = [replace(token, location=use.location) for token in self.default]
            arguments.append(default if given is None else given)
        try:
            while len(arguments) < self.arity:
                arguments.append(stream.argument(use))
        except ReadFailure:
            stream.set_directives_aside([token for argument in arguments for token in argument])
            raise
        return arguments


def in_doubt(reason: str, candidates: Sequence[Macro | None]) -> Macro:
    known = tuple(macro for macro in candidates if macro)
    may_be_undefined = len(known) < len(candidates) or any(macro.may_be_undefined or macro.alias for macro in known)
    return Macro(obstacle=reason, candidates=known, may_be_undefined=may_be_undefined)


_Meanings = dict[str, Macro | None]


@dataclass(eq=False)
class Fork:
    """Text that TeX may pass over: the branches of a conditional, or an argument of a command that we do not know.

    Each branch is read with the meanings from before the fork. Afterwards, what they disagree on is in doubt.
    """

    cause: Token
    taken: int | None = None  # the branch that TeX takes, if we know it
    presumed_undefined: str = ""  # the name that decides it, if all we know is that we have met no definition
    is_exhaustive: bool = False  # whether TeX must take one of the branches
    is_aside: bool = False  # whether its formulas are outside the running text, though TeX takes it
    groups: int = 0
    before: _Meanings = field(default_factory=dict)
    outcomes: list[_Meanings] = field(default_factory=list)

    @property
    def runs(self) -> bool | None:
        """Whether TeX runs the branch that is being read."""
        return None if self.taken is None else self.taken == len(self.outcomes)


class Macros:
    """The macros in force. As in TeX, a definition lasts to the end of its group."""

    def __init__(self) -> None:
        self.meanings: dict[str, Macro] = {}
        self.forks: list[Fork] = []
        self.perhaps_defined: set[str] = set()
        self.in_style_file = False
        self.dialect = Dialect.LATEX
        self.tokens_produced = 0
        self._adopted: dict[str, Macro] = {}
        self._hooked: dict[str, Macro] = {}
        self._hidden: list[_Meanings] = []  # for each open group, the meanings to restore

    def get(self, name: str) -> Macro | None:
        return self.meanings.get(name) or self._adopted.get(name)

    def adopt(self, other: Macros) -> None:
        """Take another file's macros, for names that have no meaning here. To TeX, they stay undefined."""
        self._adopted = other._adopted | other.meanings | self._adopted

    def define(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        if (hooked := self._hooked.get(name)) and not hooked.reads_like(macro):
            macro = in_doubt("a hook defines it too, and may do so later", [hooked, macro])
        if everywhere or self.dialect is Dialect.MATHJAX:
            for hidden in self._hidden:
                hidden.pop(name, None)
        elif self._hidden:
            self._hidden[-1].setdefault(name, self.meanings.get(name))
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        for fork in reversed(self.forks):
            if name in fork.before:
                break
            fork.before[name] = self.meanings.get(name)
        if macro:
            self.meanings[name] = macro
        else:
            self.meanings.pop(name, None)

    def is_defined(self, name: str) -> bool | None:
        """None if we cannot tell. A name that neither we nor the author know of counts as undefined."""
        macro = self.meanings.get(name)
        if macro and macro.may_be_undefined:
            return None
        if macro:
            return macro.alias not in (*UNDEFINED, r"\relax")
        if name in latex.KERNEL:
            return True
        loaded = [self.is_loaded(package) for package, names in latex.PACKAGES.items() if name in names]
        return True if any(loaded) else None if None in loaded or name in self.perhaps_defined else False

    def note_loaded(self, package: str) -> None:
        """Kept among the meanings, so that a conditional puts it in doubt like any other."""
        self.define(f"loaded {package}", Macro(), everywhere=True)

    def is_loaded(self, package: str) -> bool | None:
        if record := self.meanings.get(f"loaded {package}"):
            return None if record.may_be_undefined else True
        if package in latex.OFTEN_LOADED_BY_OTHERS:
            return False if self.is_loaded(CLASS) and self.is_loaded(UNKNOWN_PACKAGE) is False else None
        return False

    def check_limits(self, use: Token) -> None:
        if self.tokens_produced > MAX_REREAD:
            raise Exhausted(use.location)
        if len(self._hidden) > MAX_GROUPS:
            raise Exhausted(use.location, f"groups may be nested {MAX_GROUPS:,} deep")

    def enter_group(self) -> None:
        self._hidden.append({})

    def leave_group(self) -> None:
        for name, macro in (self._hidden.pop() if self._hidden else {}).items():
            self._set(name, macro)

    @property
    def runs(self) -> bool | None:
        """Whether TeX runs the text that is being read; None if we cannot tell."""
        return all_of(None if fork.presumed_undefined else fork.runs for fork in self.forks)

    def open_fork(self, fork: Fork) -> Fork:
        if len(self.forks) >= MAX_FORKS:
            raise Exhausted(fork.cause.location, f"conditionals and arguments may be nested {MAX_FORKS} deep")
        fork.groups = len(self._hidden)
        self.forks.append(fork)
        return fork

    def doubt_since(self, cause: Token, earlier: dict[str, Macro]) -> None:
        """TeX may have stopped at the cause, with the meanings that there were then."""
        changed = {name: earlier.get(name) for name, macro in self.meanings.items() if earlier.get(name) is not macro}
        self.close_fork(self.open_fork(Fork(cause, before=changed)))

    def hook(self, fork: Fork) -> None:
        """LaTeX may make this fork's definitions at any later time."""
        if self.runs is not False:
            changed = (name for name, before in fork.before.items() if self.meanings.get(name) not in (before, None))
            self._hooked |= {name: self.meanings[name] for name in changed}

    def next_branch(self, fork: Fork) -> None:
        outcome = {name: self.meanings.get(name) for name in fork.before}
        while not fork.runs and len(self._hidden) > fork.groups:  # the next branch opens its own environments
            self.leave_group()
        fork.outcomes.append(outcome)
        for name, macro in list(fork.before.items()):
            self._set(name, macro)

    def close_fork(self, fork: Fork) -> None:
        while fork.runs is False and len(self._hidden) > fork.groups:
            self.leave_group()
        self.forks.remove(fork)
        outcomes = [*fork.outcomes, {name: self.meanings.get(name) for name in fork.before}]
        outcomes += [] if fork.is_exhaustive else [{}]
        taken = None if fork.taken is None else outcomes[min(fork.taken, len(outcomes) - 1)]
        # A test for a name that is then defined is the author's way to say \providecommand.
        is_sure = taken is not None and (not fork.presumed_undefined or fork.presumed_undefined in taken)
        for name, before in fork.before.items():
            candidates = [outcome.get(name, before) for outcome in outcomes]
            first, likely = candidates[0], None if taken is None else taken.get(name, before)
            if is_sure:
                self._set(name, likely)
            elif all(macro is first or (first and first.reads_like(macro)) for macro in candidates):
                self._set(name, first)
            elif likely and name not in latex.KERNEL and all(macro in (likely, None) for macro in candidates):
                self._set(name, replace(likely, may_be_undefined=True))  # or else the paper would not compile
            else:
                self._set(name, in_doubt(_dependence(fork.cause), candidates))


def all_of(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return False if False in given else None if None in given else True


def _dependence(cause: Token) -> str:
    what = "a TeX conditional," if cause.text.lstrip("\\@").lower().startswith("if") else "what is done by"
    return f"its meaning depends on {what} the {cause.text} at {cause.location}"
