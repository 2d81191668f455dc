"""Results as Markdown tables, aligned so that they read in a terminal too."""

import math
from collections.abc import Sequence

from .model import Result, Row


def format_number(value: float) -> str:
    """Three significant digits, or all of a larger number."""
    if value == 0:
        return "0"
    decimals = min(3, max(0, 2 - math.floor(math.log10(abs(value)))))
    return f"{value:,.{decimals}f}"


def format_table(
    header: Sequence[str], lines: Sequence[Sequence[str]], text_columns: int
) -> str:
    widths = [max(map(len, column)) for column in zip(header, *lines)]

    def format_row(cells: Sequence[str]) -> str:
        padded = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(cells, widths))
        ]
        return f"| {' | '.join(padded)} |"

    rule = [
        "-" * (width - 1) + ("-" if index < text_columns else ":")
        for index, width in enumerate(widths)
    ]
    return "\n".join(map(format_row, [header, rule, *lines]))


def format_label(result: Result, row: Row) -> str:
    setting = result.settings.get(row.key)
    return f"{row.label} ({setting})" if setting else row.label


def format_figures(result: Result) -> str:
    columns = [
        column
        for column in result.section.columns
        if any(column.key in row for row in result.figures.values())
    ]
    rows = list(result.rows)
    if order := result.section.greatest_first:
        rows.sort(key=lambda row: -result.figures[row.key].get(order.key, 0))
    lines = []
    for row in rows:
        figures = result.figures[row.key]
        cells = [
            format_number(figures[c.key]) if c.key in figures else "" for c in columns
        ]
        note = (
            f", median of {math.ceil(result.repeats / 3)}"
            if row.reduced_repeats
            else ""
        )
        lines.append([format_label(result, row) + note, *cells])
    runs = f"median of {result.repeats}" if result.repeats > 1 else "one run"
    return format_table([runs, *(column.title for column in columns)], lines, 1)


def list_target_rows(result: Result) -> list[list[str]]:
    """Section, target, status, figure and bound, for every target."""
    lines = []
    for target in result.section.targets:
        value = target.get_value(result.figures)
        bound = f"{'>=' if target.at_least else '<='} {target.bound:.3g}{target.unit}"
        if value is None:
            lines.append([result.name, target.text, "not measured", "", bound])
        else:
            status = "met" if target.is_met(value) else "MISSED"
            lines.append(
                [
                    result.name,
                    target.text,
                    status,
                    format_number(value) + target.unit,
                    bound,
                ]
            )
    return lines


def format_targets(results: Sequence[Result], unmeasured: bool) -> str:
    lines = [
        line
        for result in results
        for line in list_target_rows(result)
        if unmeasured or line[3]
    ]
    if not lines:
        return "No target was measured."
    met = sum(line[2] == "met" for line in lines)
    header = ["section", "target", "status", "figure", "bound"]
    return f"{format_table(header, lines, 3)}\n\n{met} of {len(lines)} targets met."


def format_page(
    results: Sequence[Result], command: str, machine: Sequence[str], charts: set[str]
) -> str:
    parts = [
        "# Benchmark figures",
        f"Written by `{command}`.",
        "\n".join(f"- {line}" for line in machine),
        "## Targets",
        format_targets(results, unmeasured=True),
    ]
    for result in results:
        parts += [f"## {result.section.title}", format_figures(result)]
        if result.name in charts:
            parts.append(f"![{result.name}]({result.name}.svg)")
    return "\n\n".join(parts) + "\n"
