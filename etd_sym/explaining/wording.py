"""How a reason names the terms and the assumptions of the step that is explained."""

from etd_sym import terms as t
from etd_sym.tex.printing import latex


class Wording:
    """For a step as its author wrote it. Inside an induction, symbols and assumptions stand for other things."""

    def letters(self) -> set[str]:
        """Those that the reader knows as something else, and that no new index may have."""
        return set()

    def shown(self, term: t.Term) -> t.Term:
        return term

    def name(self, assumption: t.Relation) -> str | None:
        """Only for one that the author did not make as it stands."""
        return None

    def authors(self, context: t.Context) -> t.Context:
        """The part of it that the author has declared and assumed."""
        return context

    def quoted(self, part: t.Term | t.Relation) -> str:
        if isinstance(part, t.Relation):
            return self.name(part) or f"${latex(part.map(self.shown))}$"
        return f"${latex(self.shown(part))}$"
