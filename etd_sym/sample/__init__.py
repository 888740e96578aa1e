"""Exact values that meet the declarations and assumptions of a context. All draws are seeded, and all effort counted.

Read in this order:

    sampling      what other packages ask for: a dozen witnesses, one generic assignment, the rest of a partial one
    sizes         which sizes are allowed, and which part of a context bears on a step
    choices       chosen states, which are replaced by numbers before anything is solved
    domains       the values of each kind: how to draw, project, mutate, grow and shrink them
    styles        the ways to draw a number; `patterns` has cycles, shifts, unit vectors and the like;
                  `squares` has matrices that are chosen for their eigenvalues; `simpler` what a value may shrink to
    solving       meets the assumptions, one symbol after another, in an order from `dependence`
    mending       meets the laws, as far as `probes` can tell in floats; `trials` has forms for unknown functions
    laws          has the laws proved at given values, without which none are allowed

`solving` draws on the rest: `newton` finds fixed points, which `pairs` makes of two equations, and `greedy` finds
maximisers. `implied` adds what must be met first. `layout` says where a member lies among tuples.
`linearising` makes linear constraints, `simplex` finds a point that meets them, and
`rays`, `roots`, `forms` and `anchors` suggest values where the assumptions are not linear.
"""
