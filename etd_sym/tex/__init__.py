"""The reader: from LaTeX with `% etd:` comments to typed claims."""
