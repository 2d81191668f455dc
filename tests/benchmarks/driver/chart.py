"""A section's first column as an SVG bar chart."""

from pathlib import Path
from xml.etree import ElementTree

from .model import RANK_MEAN, Result
from .report import format_label, format_number

WIDTH = 820
MARGIN = 16
BARS_LEFT = 300
BARS_WIDTH = 330
ROW_HEIGHT = 24
TOP = 66
LIBRARY_COLOR = "#1f6feb"
PEER_COLOR = "#a8b1bb"
TEXT_COLOR = "#1f2328"
SECONDARY_TEXT_COLOR = "#59636e"


def add_element(
    parent: ElementTree.Element, tag: str, text: str = "", **values: object
) -> None:
    attributes = {name.replace("_", "-"): str(value) for name, value in values.items()}
    ElementTree.SubElement(parent, tag, attributes).text = text


def write_chart(result: Result, path: Path) -> bool:
    """Returns False if there is nothing to draw."""
    column = result.section.columns[0]
    rows = [row for row in result.rows if column.key in result.figures[row.key]]
    rows.sort(key=lambda row: result.figures[row.key][column.key])
    longest = max((result.figures[row.key][column.key] for row in rows), default=0)
    if not result.section.charted or longest == 0:
        return False

    height = TOP + ROW_HEIGHT * len(rows) + MARGIN
    svg = ElementTree.Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {WIDTH} {height}",
            "width": str(WIDTH),
            "font-family": "Helvetica, Arial, sans-serif",
            "font-size": "13",
            "fill": TEXT_COLOR,
        },
    )
    add_element(svg, "title", result.section.title)
    add_element(svg, "rect", width=WIDTH, height=height, fill="white")
    add_element(
        svg,
        "text",
        result.section.title,
        x=MARGIN,
        y=26,
        font_size=15,
        font_weight="bold",
    )
    note = f"{column.title}; shorter is better. libtakeaway is blue."
    add_element(svg, "text", note, x=MARGIN, y=46, fill=SECONDARY_TEXT_COLOR)
    ranked = any(RANK_MEAN.key in row for row in result.figures.values())
    right = {"x": WIDTH - MARGIN, "text_anchor": "end", "fill": SECONDARY_TEXT_COLOR}
    if ranked:
        add_element(svg, "text", RANK_MEAN.title, y=TOP - 6, **right)

    for index, row in enumerate(rows):
        figures = result.figures[row.key]
        top = TOP + ROW_HEIGHT * index
        baseline = top + 16
        length = max(1, round(BARS_WIDTH * figures[column.key] / longest))
        add_element(
            svg,
            "text",
            format_label(result, row),
            x=BARS_LEFT - 8,
            y=baseline,
            text_anchor="end",
        )
        add_element(
            svg,
            "rect",
            x=BARS_LEFT,
            y=top + 3,
            width=length,
            height=17,
            fill=PEER_COLOR if row.peer else LIBRARY_COLOR,
        )
        add_element(
            svg,
            "text",
            format_number(figures[column.key]),
            x=BARS_LEFT + length + 6,
            y=baseline,
        )
        if RANK_MEAN.key in figures:
            add_element(
                svg, "text", format_number(figures[RANK_MEAN.key]), y=baseline, **right
            )
    ElementTree.indent(svg)
    path.write_text(ElementTree.tostring(svg, encoding="unicode") + "\n")
    return True
