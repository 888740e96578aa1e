"""From a step that fails to single edits after which it is proved. Nothing rests on this search."""
