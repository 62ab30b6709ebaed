"""A measure's outcome, and the table and chart made from them."""

from dataclasses import dataclass, field
from html import escape


@dataclass
class Row:
    measure: str
    ours: float
    unit: str
    # What ours is divided by. With no baseline, `limit` applies to ours itself.
    baseline: float | None
    against: str
    # None for a figure that only explains another.
    limit: float | None
    # Every contender's figure, for the chart.
    contenders: dict = field(default_factory=dict)

    @property
    def score(self):
        return self.ours / self.baseline if self.baseline else self.ours

    @property
    def met(self):
        return self.limit is None or self.score <= self.limit

    def __str__(self):
        ours, verdict = figure(self.ours, self.unit), "yes" if self.met else "**no**"
        baseline = f"{figure(self.baseline or 0, self.unit)} ({self.against})"
        if self.limit is None:
            compared = (baseline, f"{self.score:.3g} ×") if self.baseline else ("", "")
            cells, verdict = (ours, *compared, ""), ""
        elif self.baseline:
            cells = (ours, baseline, f"{self.score:.3g} ×", f"≤ {self.limit:.3g} ×")
        else:
            cells = (ours, self.against, "", f"≤ {figure(self.limit, self.unit)}")
        return f"| {' | '.join((self.measure, *cells, verdict))} |"


HEADER = "| Measure | Tephra | Against | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|"


def figure(value, unit):
    return f"{f'{value:,.0f}' if abs(value) >= 100 else f'{value:.3g}'} {unit}".strip()


def against_best(measure, unit, figures, limit):
    """Tephra against the lowest figure of the others."""
    best = min((name for name in figures if name != "Tephra"), key=figures.get)
    return Row(measure, figures["Tephra"], unit, figures[best], best, limit, figures)


def chart(rows):
    """An SVG with one panel of bars for each row that has contenders. Shorter is better."""
    panels = [row for row in rows if row.contenders]
    shapes = []
    for index, row in enumerate(panels):
        left, top = 20 + index % 2 * 430, 32 + index // 2 * 140
        shapes.append(f'<text x="{left}" y="{top}" font-weight="600">{escape(row.measure)}</text>')
        for place, (name, value) in enumerate(
            sorted(row.contenders.items(), key=lambda one: one[1])
        ):
            y, width = top + 12 + place * 24, max(180 * value / max(row.contenders.values()), 1.5)
            colour = "#d9541e" if name == "Tephra" else "#a8b0ba"
            shapes += [
                f'<text x="{left}" y="{y + 13}">{escape(name)}</text>',
                f'<rect x="{left + 125}" y="{y}" width="{width:.1f}" height="17" fill="{colour}"/>',
                f'<text x="{left + 131 + width:.0f}" y="{y + 13}">{figure(value, row.unit)}</text>',
            ]
    height = 20 + (len(panels) + 1) // 2 * 140
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 {height}" width="880" '
        f'font-family="sans-serif" font-size="13" fill="#1f2328">\n'
        f'<rect width="880" height="{height}" fill="#fff"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
