"""What all pictures share. Figures are made without pyplot, and need no display."""

from pathlib import Path

from matplotlib.figure import Figure

from flowpost.errors import FlowpostError

DOTS_PER_INCH = 120
FORMATS = ("png", "svg", "pdf", "jpg")


def literal(name: str) -> str:
    """Matplotlib would take $ for mathematics, and hide a label that begins with _."""
    return (" " if name.startswith("_") else "") + name.replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise FlowpostError(f"{path} must end in one of .{', .'.join(FORMATS)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=DOTS_PER_INCH)
