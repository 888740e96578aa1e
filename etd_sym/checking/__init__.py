"""From documents to results: the routes on each step, the cache, and the other cores."""
