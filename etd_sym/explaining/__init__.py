"""From a proof to what a person would write. Nothing here is trusted: the lines can be checked like any others."""
