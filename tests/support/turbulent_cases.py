"""Ordinary turbulent steady cases, drawn from a seed: the families of steady_cases.py, faster.

The seeds of zones and of conductors are those of steady_cases.py too.
"""

import random

from harness import Case
from steady_cases import (
    CONJUGATE_SEEDS,
    FAMILIES,
    ZONE_SEEDS,
    Sketch,
    add_conductors,
    add_zones,
    buoyancy,
)

MODELS = ["sst", "sst", "sst", "spalart_allmaras", "k_epsilon"]


def add_heat(sketch: Sketch) -> None:
    prandtl = sketch.draw.choice([0.7, 7])
    sketch.case["scalar.heat.diffusivity"] = f"1/{sketch.reynolds * prandtl:.4g}"
    sketch.case[f"{sketch.cold}.value.heat"] = 0
    sketch.case[f"{sketch.hot}.{sketch.draw.choice(['value', 'value', 'flux'])}.heat"] = 1


def vary_solids(sketch: Sketch) -> None:
    """Some are rough, and some round ones spin, unless they conduct."""
    for title in sorted({key.rsplit(".", 1)[0] for key in sketch.case if key.startswith("solid.")}):
        if title.count(".") > 1:
            continue
        if sketch.draw.random() < 0.3:
            sketch.case[f"{title}.roughness"] = sketch.on_log_scale(1e-4, 1e-2)
        may_spin = f"{title}.center" in sketch.case and f"{title}.conductivity.T" not in sketch.case
        if may_spin and sketch.draw.random() < 0.2:
            x, y, _ = str(sketch.case[f"{title}.center"]).split()
            sketch.case[f"{title}.velocity"] = f"-4*(y-({y})), 4*(x-({x})), 0"


def turbulent_case(seed: int) -> Case:
    draw = random.Random(seed)
    sketch = Sketch(draw, 1, is_flat=draw.random() < 0.6, sign=draw.choice([1, 1, -1]))
    family = (
        None if seed in ZONE_SEEDS or seed in CONJUGATE_SEEDS else FAMILIES[seed % len(FAMILIES)]
    )
    sketch.reynolds = sketch.on_log_scale(
        *((4e4, 3e5) if family in (buoyancy, None) else (2e4, 1e7))
    )
    if family:
        family(sketch)
    else:
        (add_zones if seed in ZONE_SEEDS else add_conductors)(sketch, seed)
    if "fluid.acceleration" in sketch.case:
        sketch.case["fluid.acceleration"] = f"{sketch.sign * sketch.on_log_scale(0.003, 0.1)}, 0, 0"
    vary_solids(sketch)
    if family not in (buoyancy, None) and draw.random() < 0.3:
        add_heat(sketch)
    return sketch.case | {
        "fluid.kinematic_viscosity": f"1/{sketch.reynolds:.4g}",
        "fluid.turbulence": draw.choice(MODELS),
    }
