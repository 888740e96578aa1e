"""Steps with time. Induction and instances of laws reduce them to steps without, for the rest of the search."""
