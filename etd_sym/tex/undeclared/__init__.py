"""Declarations to paste, for all the names that lack one. Only a document with an error gets here.

`survey` finds where such names stand, `roles` tells indices and times from values, and `candidates` lists the ways
to declare each, which `habits` ranks. `trials` has the reader try them, and `blocks` words the errors.
No verdict rests on any of it: a claim is checked only once the author has pasted the lines.
"""
