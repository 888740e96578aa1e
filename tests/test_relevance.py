from etd_sym.terms import connected


def test_facts_are_reached_at_any_remove_and_keep_their_order():
    assert connected(["cd", "xy", "bc", "", "ab"], "a", set) == ["cd", "bc", "ab"]


def test_a_fact_may_lead_to_more_than_leads_to_it():
    assert connected(["ab", "bc", "xa"], "a", lambda fact: fact[0], set) == ["ab", "bc"]
