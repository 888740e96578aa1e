"""From the tokens of one formula to terms.

`items` nests the tokens and settles their spelling, `lines` cuts them into chains, `expressions` reads each side,
and `building` makes the terms and checks their shapes. Whatever is not understood is an error.
"""
