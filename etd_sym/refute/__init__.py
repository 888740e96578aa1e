"""The search for values at which a step is false or has no value. Floats only suggest: every finding is exact.

Read in this order:

    findings      the exact test of a step at given values, which is all that a refutation rests on
    search        the quick search, and the schedule by which the long one runs its strategies
    state         what the strategies share, and the violation: how near the step comes to failing
    surveying     random testing, at small and large sizes
    climbing      hill climbing on the violation, through exact values
    growing       more states, for as long as the violation rises
    surfaces      roots of denominators, of determinants, and of the gap between the sides
    spectra       the worst vectors as an eigenvector, where the sides are quadratic forms
    optimising    an evolution strategy in floats, and very many points with small entries
    clipping      for those, moves onto the edge of an assumption, where eigenvalues matter
    following     for that strategy, the optimal values, greedy policies and tight bounds that the rest determine
    yardsticks    with tables, the violation as a share of one summand; of the semidefinite order, of its sides
    shrinking     from a finding to one that can be checked by hand

Allowed values come from `etd_sym.sample`. The strategies change them through the domain of each kind.
"""
