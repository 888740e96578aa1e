"""The one exception that users see."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause.

    >>> from etd_sym import derive
    >>> derive(["f", "m"])
    Traceback (most recent call last):
    etd_sym.errors.InputError: give each name as an argument of its own: put * before the list
    """
