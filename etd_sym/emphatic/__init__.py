"""The objects of the emphatic TD paper, worked out from their definitions and apart from the checker."""
