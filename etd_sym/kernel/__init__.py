"""The trusted kernel: the only source of a `proved` that holds for every size.

Read it in this order:

    polynomial.py    sums of products of entries, with sums over states, in a normal form
    atoms.py         the entries that are no polynomial: inverses, roots, minima
    recursions.py    powers, iterates and sums over time, as functions that a recursion defines
    statements.py    from a step's terms to what must be shown and what may be assumed
    rules.py         the rules of inference
    replay.py        runs a certificate's rules and holds the result against the step

It imports the standard library and `etd_sym.terms`, and has no global state. docs/trust.md is its companion.
"""
