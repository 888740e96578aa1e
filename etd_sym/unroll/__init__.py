"""Witnesses and counterexamples with time. The first terms are plain symbols, and the rest follow rules.

What a finding rests on, in the order in which to read it:

    linear        linear forms in naturals, and cases in which each has one sign
    expansion     a term with time as a plain term, at numbered times
    course        values at all times: a table of first terms, and rules for the others
    late          a law at all late times at once, with unknowns for what depends on the time
    forever       whether a course meets every assumption at every time
    findings      the exact test of a step on a course

What a proof at each of finitely many times rests on. For a finding, these only suggest:

    numberings    numbers for the naturals and times, the least first
    isolating     a relation, solved for one of its terms
    prefixes      the step up to a horizon, as a plain step for `sample`, `refute` and `fixed`
    deciding      the fixed-size route at each time

What only suggests:

    continuing    rules by which first terms may go on
    search        witnesses, and the search for the earliest failure
"""
