"""Characters that a terminal would obey, or that would hide or reorder the text around them."""

import unicodedata

_UNSEEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def spelled_out(text: str) -> str:
    """One line, with each such character given by its code point."""
    if text.isprintable():
        return text
    plain = text.replace("\t", " ")
    return "".join(f"[U+{ord(each):04X}]" if unicodedata.category(each) in _UNSEEN else each for each in plain)


def spelled_out_lines(text: str) -> str:
    return "\n".join(map(spelled_out, text.split("\n")))
