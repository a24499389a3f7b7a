"""Cases with inlets, outlets and solids that several tests use."""

from sections import block, box_of, inlet, outlet, section, sphere, transient

CROWDED = (
    box_of("37 22 19", "2 1 1", 0.02, spacing_y="tanh 0.8")
    | inlet("1 + 0.2*z, 0.1, 0")
    | {"boundary.in.where": "y > 0.2", "boundary.in.flow_rate": 0.6}
    | outlet(where="z > 0.25")
    | outlet("ymax", "vent", where="x > 1.2", pressure=0.1)
    | section("boundary.side", face="zmax", where="x < 1", type="slip")
    | block("bed", "-1 -1 -1", "3 2 0.27")
    | sphere("ball", "0.4 0.5 0.6", 0.17, velocity="0.5 - y, x - 0.4, 0")
    | section("solid.fin", shape="formula", level="max(abs(x - 0.8 - 0.2*y) - 0.004, y - 0.5)")
    | section("probe.wall", at="0.23 0.5 0.6")
    | section("probe.inside", at="0.4 0.5 0.6")
    | section("line.across", to="2 1 1", points=61)
    | {"line.across.from": "0 0 0"}
)

WRAPPED = (
    box_of("21 18 17", "1 1 1", 0.02, periodic="x y z")
    | {"fluid.bulk_velocity_x": 0.5, "fluid.acceleration": "0 0.3 0"}
    | sphere("ball", "0.05 0.9 0.5", 0.3, wrap="yes")
    | {key: value for key, value in CROWDED.items() if key.startswith("probe")}
    | section("line.across", to="1 1 1", points=31)
    | {"line.across.from": "0 0 0"}
)

# Its solvers skip most cells, and its ranks get unequal boxes.
MOSTLY_SOLID = (
    box_of("37 22 19", "2 1 1", 0.02, periodic="x y z")
    | {"fluid.bulk_velocity_y": 0.05}
    | section(
        "solid.pipe",
        shape="formula",
        level="sqrt((x - 0.8 - 0.1*sin(2*pi*y))^2 + (z - 0.22)^2) - 0.19",
        invert="yes",
    )
)

IN_TIME = transient(max_steps=16) | {
    "initial.noise": 0.05,
    "output.fields": "velocity pressure solid",
    "statistics.start": 0.001,
}

# Between them: every kind of boundary, solid and solver. Split in four along z, CROWDED has a rank
# that is all solid.
OBSTRUCTED = {
    "steady": CROWDED | {"solver.tolerance": 1e-4},
    "steady_wrapped": WRAPPED | {"solver.convection": "quick", "solver.tolerance": 1e-4},
    "explicit": CROWDED
    | IN_TIME
    | {
        "boundary.in.flow_rate": "0.6 + 0.2*sin(9*t)",
        "solid.ball.velocity": "(0.5 - y)*cos(5*t), (x - 0.4)*cos(5*t), 0.1*(z - 0.6)",
        "solver.convection": "van_leer",
    },
    "implicit": CROWDED
    | IN_TIME
    | {"fluid.kinematic_viscosity": 0.5, "solver.dt": 0.01, "solver.divergence_tolerance": 1e-11},
    "wrapped": WRAPPED | IN_TIME | {"fluid.turbulence": "vreman"},
    "eddies": CROWDED
    | IN_TIME
    | {
        "fluid.turbulence": "wale",
        "fluid.acceleration": "0 0 x",
        "output.fields": "eddy_viscosity",
    },
    "steady_mostly_solid": MOSTLY_SOLID | {"solver.tolerance": 1e-4},
    "mostly_solid": MOSTLY_SOLID | IN_TIME,
}
