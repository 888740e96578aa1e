"""Getting through many steps quickly: the cache, and the other cores. Neither changes a verdict."""
