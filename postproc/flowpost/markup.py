"""Pieces of HTML. Every plain string that goes in is escaped."""

import base64
import html
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from matplotlib.figure import Figure

from flowpost.figures import DOTS_PER_INCH

# On the page. The widest picture then fits it, and all have letters of one size.
PIXELS_PER_INCH = 90


@dataclass(frozen=True)
class Html:
    text: str


def element(tag: str, *children: Html | str, css_class: str = "") -> Html:
    inner = "".join(part.text if isinstance(part, Html) else html.escape(part) for part in children)
    attribute = f' class="{html.escape(css_class)}"' if css_class else ""
    return Html(f"<{tag}{attribute}>{inner}</{tag}>\n")


def table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> Html:
    head = element("tr", *(element("th", name) for name in header))
    body = [element("tr", *(element("td", _cell_text(cell)) for cell in row)) for row in rows]
    return element("div", element("table", head, *body), css_class="scrolls")


def facts(entries: dict[str, str | float | None]) -> Html:
    """Those without a value are left out."""
    pairs = [
        element("div", element("dt", name), element("dd", _fact_text(value)))
        for name, value in entries.items()
        if value is not None
    ]
    return element("dl", *pairs)


def picture(figure: Figure, description: str) -> Html:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
    data = base64.b64encode(image.getvalue()).decode()
    width = round(PIXELS_PER_INCH * figure.get_figwidth())
    source = f"data:image/png;base64,{data}"
    return Html(f'<img alt="{html.escape(description)}" src="{source}" width="{width}">\n')


def page(title: str, *body: Html) -> str:
    head = element(
        "head",
        Html('<meta charset="utf-8">\n'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">\n'),
        element("title", title),
        element("style", Html(files("flowpost").joinpath("report.css").read_text())),
    )
    content = element("body", element("h1", title), *body)
    return f'<!DOCTYPE html>\n<html lang="en">\n{head.text}{content.text}</html>\n'


def _fact_text(value: str | float) -> str:
    """Counts keep all their digits."""
    return str(value) if isinstance(value, int) else _cell_text(value)


def _cell_text(cell: str | float | None) -> str:
    if cell is None:
        return "-"
    return cell if isinstance(cell, str) else f"{cell:.6g}"
