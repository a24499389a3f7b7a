"""Checks of printed text that survive its rewording.

A test names what a message must mention: the key, file or name at fault, its numbers, and a keyword
or two that tell this cause from the others. It does not quote sentences.
"""

import math
import re
from collections.abc import Sequence

from harness import Result

Term = str | float | tuple[float, ...] | re.Pattern[str]

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
LINE_OF_FILE = re.compile(r"(?<=\.ini):\d+")


def numbers_in(text: str) -> list[float]:
    """In their order, without the line numbers of case files."""
    return [float(number) for number in NUMBER.findall(LINE_OF_FILE.sub("", text))]


def _has_numbers(text: str, wanted: Sequence[float]) -> bool:
    found = numbers_in(text)
    return any(
        all(map(math.isclose, found[start : start + len(wanted)], wanted))
        for start in range(len(found) - len(wanted) + 1)
    )


def _has(text: str, term: Term) -> bool:
    if isinstance(term, re.Pattern):
        return bool(term.search(text))
    if isinstance(term, str):
        before, after = (r"\b" if re.match(r"\w", end) else "" for end in (term[0], term[-1]))
        flags = re.IGNORECASE if term.islower() and len(term) > 1 else 0
        return bool(re.search(before + re.escape(term) + after, text, flags))
    return _has_numbers(text, term if isinstance(term, tuple) else [term])


def mentions(text: str, *terms: Term) -> bool:
    """Whether the text has all of the terms, in any order.

    A string must be there as whole words; a word in lower case may have capitals. A number may have
    any format, and the numbers of a tuple must follow one another.
    """
    assert terms
    return all(_has(text, term) for term in terms)


def suggestion(name: str) -> re.Pattern[str]:
    """The term for a name that is offered in place of a misspelt one."""
    return re.compile(rf"did you mean '?{re.escape(name)}\b")


def found_complete(result: Result) -> bool:
    """Whether the launch found that its run had already ended."""
    return mentions(result.stdout, "complete")


def resumed_at(result: Result) -> int | None:
    """The step or cycle of the checkpoint that the launch continued."""
    found = re.search(r"\bcontinuing\D*(\d+)", result.stdout)
    return int(found[1]) if found else None


def megabytes_per_rank(checked: Result) -> float:
    """The memory that --check reports."""
    (line,) = (line for line in checked.stdout.splitlines() if mentions(line, "MB", "rank"))
    return numbers_in(line)[0]


def gigabytes_in(text: str) -> list[float]:
    return [float(size) for size in re.findall(r"([\d.]+) GB", text)]
