"""What a case leaves behind, and where."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from validation.catalogue import Case

COMMITTED = Path(__file__).resolve().parents[2] / "docs" / "validation"


@dataclass(frozen=True)
class Quantity:
    name: str
    ours: float
    reference: float
    source: str
    error: float
    tolerance: float
    is_relative: bool

    @property
    def holds(self) -> bool:
        """NaN does not."""
        return abs(self.error) < self.tolerance


@dataclass(frozen=True)
class Run:
    grid: str
    device: str
    steps: int
    is_steady: bool
    digest: str


@dataclass
class Record:
    quantities: list[Quantity] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    # Comparisons that lacked their published curve.
    skipped: list[str] = field(default_factory=list)
    # What ended the test early.
    failure: str | None = None
    has_plot: bool = False

    @property
    def has_passed(self) -> bool:
        holding = [quantity.holds for quantity in self.quantities]
        return self.failure is None and bool(holding) and all(holding)


def records_folder() -> Path:
    return Path(os.environ.get("FLOWSOLVE_RECORDS") or COMMITTED).resolve()


def plot_path(folder: Path, case: Case) -> Path:
    return folder / f"{case.file_stem}.png"


def record_path(folder: Path, case: Case) -> Path:
    return folder / f"{case.file_stem}.json"


def write_record(folder: Path, case: Case, record: Record) -> None:
    text = json.dumps(asdict(record), indent=1, ensure_ascii=False)
    record_path(folder, case).write_text(text + "\n", encoding="utf-8")


def read_record(folder: Path, case: Case) -> Record | None:
    path = record_path(folder, case)
    if not path.exists():
        return None
    stored = json.loads(path.read_text(encoding="utf-8"))
    stored["quantities"] = [Quantity(**entry) for entry in stored["quantities"]]
    stored["runs"] = [Run(**entry) for entry in stored["runs"]]
    return Record(**stored)
