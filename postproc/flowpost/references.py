"""Measured or published values to draw under a run's curves.

A table is found by its header: the first line that names a chart's abscissa and one of its curves.
That line also tells the separator, and whatever stands above it is a title.
"""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flowpost.charts import Chart
from flowpost.errors import FlowpostError
from flowpost.run import existing

SEPARATORS = ",;\t| "
UNIT = re.compile(r"\s*(\[[^\]]*\]|\([^)]*\))")
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
PLAIN_CHARACTERS = str.maketrans("\u2212\u2013\u00a0\u202f", "--  ")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    width: int
    # The place of each of the chart's columns that it names.
    places: dict[str, int]


@dataclass(frozen=True)
class Reference:
    path: Path
    lines: list[str]

    def table_for(self, chart: Chart) -> pd.DataFrame:
        """Its columns under the chart's names, or none if it lacks the abscissa or all curves."""
        header = next(self._headers(chart), None)
        if header is None:
            return pd.DataFrame()
        rows = self._rows(header, chart.abscissa)
        self._check_decimal_marks(rows, header.separator)
        numbers = [[self._number(cell, line) for cell in row] for line, row in rows.items()]
        table = pd.DataFrame(numbers, columns=list(header.places), dtype=float)
        return table.dropna(axis="columns", how="all")

    def _headers(self, chart: Chart) -> Iterator[Header]:
        names = [chart.abscissa, *chart.curves]
        for line, text in enumerate(self.lines, 1):
            if chart.abscissa.casefold() not in text.casefold():
                continue
            for separator in SEPARATORS:
                titles = _cells(UNIT.sub("", text).lstrip("#% "), separator)
                found = [_name_meant(title, names) for title in titles]
                places = {name: place for place, name in enumerate(found) if name}
                if chart.abscissa not in places or len(places) < 2:
                    continue
                header = Header(line, separator, len(titles), places)
                if not self._leads_to_numbers(header, chart.abscissa):
                    continue
                if twice := [name for name in places if found.count(name) > 1]:
                    raise self._fault(line, f"two columns are named {twice[0]}; rename one")
                yield header

    def _leads_to_numbers(self, header: Header, abscissa: str) -> bool:
        """A title may mention the names too, but then the real header follows it."""
        for text in self.lines[header.line :]:
            cells = _cells(_without_comment(text), header.separator)
            if any(_is_number(cell) for cell in cells):
                return header.separator != " " or len(cells) == header.width
            if abscissa.casefold() in re.split(r"\W+", UNIT.sub("", text).casefold()):
                return False
        return False

    def _rows(self, header: Header, abscissa: str) -> dict[int, list[str]]:
        """The wanted cells by their line. Rows without a number, such as units, are left out."""
        rows: dict[int, list[str]] = {}
        titles = _cells(self.lines[header.line - 1], header.separator)
        other_header = None
        for line, text in enumerate(self.lines[header.line :], header.line + 1):
            cells = _cells(_without_comment(text), header.separator)
            wanted = {name: "".join(cells[at : at + 1]) for name, at in header.places.items()}
            position = wanted[abscissa]
            has_values = re.search(r"\d", position) and any(map(_is_number, wanted.values()))
            if not has_values and not re.match(r"[-+']?[.,]?\d", position):
                is_header = all(cell[:1].isalpha() and not _is_number(cell) for cell in cells[:2])
                if rows and len(cells) > 1 and is_header and cells != titles:
                    other_header = line
                continue
            if other_header:
                raise self._fault(other_header, "a second table begins; give it a file of its own")
            self._check_width(header, cells, line)
            rows[line] = list(wanted.values())
        return rows

    def _check_width(self, header: Header, cells: list[str], line: int) -> None:
        if header.separator == " " and len(cells) != header.width:
            raise self._fault(line, "spaces do not show which value is missing; use commas")
        if any(map(_is_number, cells[header.width :])):
            raise self._fault(
                line,
                f"there are {len(cells)} values, but line {header.line} names {header.width} "
                "columns. Write decimals with a point, or put semicolons between the columns",
            )

    def _check_decimal_marks(self, rows: dict[int, list[str]], separator: str) -> None:
        """The mark in 1,234 or 1.234 may group thousands, unless the table shows otherwise."""
        cells = [(line, cell) for line, row in rows.items() for cell in row if _is_number(cell)]
        plain = "".join(cell for _, cell in cells if not GROUPED.fullmatch(cell))
        decimal_marks = set(plain) & set(".,") or {"," if separator == ";" else "."}
        for line, cell in cells:
            if GROUPED.fullmatch(cell) and {cell[-4]} != decimal_marks:
                raise self._fault(
                    line,
                    f"'{cell}' is ambiguous; write numbers without thousands separators, and "
                    "with a point for decimals in a table with commas between its columns",
                )

    def _number(self, cell: str, line: int) -> float:
        """A cell without a digit, such as - or n/a, is a missing value."""
        if (value := _parse_number(cell)) is not None:
            return value
        if not re.search(r"\d", cell) or cell.startswith("#"):
            return math.nan
        raise self._fault(
            line, f"'{cell}' is not a plain number; write it without units or thousands separators"
        )

    def _fault(self, line: int, cause: str) -> FlowpostError:
        return FlowpostError(f"{self.path}:{line}: {cause}")


def read_reference(path: Path) -> Reference:
    text = existing(path).read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise FlowpostError(f"{path} is a workbook, or not UTF-8 text; save it as CSV in UTF-8")
    return Reference(path, text.translate(PLAIN_CHARACTERS).split("\n"))


def check_reference(reference: Reference, charts: list[Chart]) -> None:
    if any([reference.table_for(chart).shape[1] > 1 for chart in charts]):
        return
    wanted = [
        f"  {chart.name}: {chart.abscissa} and any of {', '.join(chart.curves)}" for chart in charts
    ]
    raise FlowpostError(
        f"{reference.path} fits no plot. It needs a line of column names above its numbers; the "
        "plots take\n" + "\n".join(wanted)
    )


def _cells(text: str, separator: str) -> list[str]:
    if separator == " ":
        text = " ".join(text.split())
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _without_comment(text: str) -> str:
    """A spreadsheet's #N/A and its like are no comments."""
    return re.split(r"^\s*#|#(?!N/A|NV\b|[A-Z/0]+[!?])", text, maxsplit=1)[0]


def _name_meant(title: str, names: Sequence[str]) -> str | None:
    """Letter case counts only where two of the run's names differ in nothing else."""
    title = title.strip("'")
    alike = (name for name in names if name.casefold() == title.casefold())
    return title if title in names else next(alike, None)


def _parse_number(cell: str) -> float | None:
    plain = re.sub("[dD]", "e", cell.strip("'"))
    try:
        return float(plain.replace(",", ".") if DECIMAL_COMMA.fullmatch(plain) else plain)
    except ValueError:
        return None


def _is_number(cell: str) -> bool:
    return _parse_number(cell) is not None
