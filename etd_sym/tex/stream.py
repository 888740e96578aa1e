"""Tokens to be read one by one, with room to put some back."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from etd_sym.terms import Location
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, joined

MAX_REREAD = 1_000_000


class Exhausted(ReadFailure):
    """A limit has been passed, and reading must stop."""

    def __init__(self, location: Location, cause: str = f"macros expand to over {MAX_REREAD:,} tokens in all"):
        super().__init__(location, f"{cause}; reading stops here")


class Unseen(ReadFailure):
    """TeX reads text here that we cannot, or we cannot tell where hidden text ends."""


class Stream:
    def __init__(self, tokens: Iterator[Token], reread: int = 0):
        self._tokens = tokens
        self._pending: list[Token] = []  # the next one is last
        self._set_aside: deque[Token] = deque()
        self.reread = reread
        self.put_back_in_a_row = 0

    def take(self) -> Token | None:
        if self._pending:
            return self._pending.pop()
        self.put_back_in_a_row = 0
        return next(self._tokens, None)

    def ahead(self, count: int) -> list[Token]:
        """The next tokens, which stay to be taken."""
        if len(self._pending) < count:
            self._pending[:0] = reversed(list(islice(self._tokens, count - len(self._pending))))
        return self._pending[: -count - 1 : -1]

    def peek(self) -> str:
        """The text of the next token; empty at the end."""
        if not self._pending:
            if not (token := self.take()):
                return ""
            self._pending.append(token)
        return self._pending[-1].text

    def touches(self, text: str) -> bool:
        """Whether this text comes next, with no space before it."""
        return self.peek() == text and not self._pending[-1].space_before

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.take() is not None

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.reread += len(tokens)
        self.put_back_in_a_row += len(tokens)
        if tokens and self.reread > MAX_REREAD:
            raise Exhausted(tokens[0].location)
        self._pending += reversed(tokens)

    def drop_pending(self) -> None:
        """Abandon an expansion, but not the directives in it."""
        self.set_directives_aside(list(dict.fromkeys(reversed(self._pending))))
        self._pending = []

    def set_directives_aside(self, tokens: Sequence[Token]) -> list[Token]:
        """The other tokens. A directive among the parts of a command counts where it stands, and is no part of it."""
        self._set_aside += [token for token in tokens if is_comment(token)]
        return [token for token in tokens if not is_comment(token)]

    def take_set_aside(self) -> Token | None:
        return self._set_aside.popleft() if self._set_aside else None

    def argument(self, command: Token) -> list[Token]:
        """One token, or the inside of a pair of braces."""
        while (token := self.take()) and is_comment(token):
            self._set_aside.append(token)
        if token is None or token.text in ("}", "$", r"\]", r"\)", r"\end"):
            self.put_back([token] if token else [])
            raise ReadFailure(command.location, f"{command.text} lacks an argument")
        return self._up_to("}", token) if token.text == "{" else [token]

    def text(self, command: Token) -> list[Token]:
        """An argument without its directives."""
        return self.set_directives_aside(self.argument(command))

    def word(self, command: Token) -> str:
        """An argument that is a name."""
        return joined(self.text(command))

    def optional_argument(self) -> list[Token] | None:
        if self.peek() != "[":
            return None
        return self._up_to("]", self._pending.pop())

    def options(self) -> list[Token]:
        """An optional argument without its directives; empty if there is none."""
        return self.set_directives_aside(self.optional_argument() or [])

    def abandon(self) -> None:
        self._tokens, self._pending = iter(()), []

    def end_after_line(self, location: Location) -> None:
        tokens = []
        while self.peek() and self._pending[-1].location.line <= location.line:
            tokens.append(self._pending.pop())
        self._tokens, self._pending = iter(()), tokens[::-1]

    def rest_of_word(self) -> list[Token]:
        """The letters, digits and signs of a file name that come next with no space before them."""
        tokens = []
        while (text := self.peek()) and (text.isalnum() or text in "._-/") and self.touches(text):
            tokens.append(self._pending.pop())
        return tokens

    def _up_to(self, closer: str, opener: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while depth >= 0 and (token := self.take()):
            if token.text == closer and depth == 0:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        self.put_back([opener, *tokens])
        raise ReadFailure(opener.location, f"this {opener.text} is never closed")
