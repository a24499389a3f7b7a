// The kernels of zones, and the grid transfers that porous ones need. kernels/table.h explains the
// rows.
#pragma once

#include "kernels/table.h"
#include "kernels/zones/implicit_drag.h"
#include "kernels/zones/jumps.h"
#include "kernels/zones/resistance.h"
#include "kernels/zones/zone_cells.h"

SWEEP(zone_force, ZoneForce, COLD, PLAIN);
REDUCTION(zone_flux, ZoneForce, COLD, AXES, 0, PLAIN);
SWEEP(zone_spread, ZoneSpread, COLD, PLAIN);
SWEEP(zone_outside, ZoneSpread, COLD, PLAIN);
SWEEP(frame_faces, FrameFaces, COLD, PLAIN);
SWEEP(frame_force, FrameForce, HOT, EACH_AXIS(PLAIN));

SWEEP(face_openness, Resistance, COLD, SINGLE_ONLY);
SWEEP(face_product, Resistance, HOT, SINGLE_ONLY);
SWEEP(coarse_stiffness, Resistance, COLD, SINGLE_ONLY);
SWEEP(divide_by_openness, Resistance, HOT, SINGLE_ONLY);
SWEEP(add_stiffness, Resistance, COLD, SINGLE_ONLY);
SWEEP(return_held_drag, HeldDrag, COLD, PLAIN);

SWEEP(fit_drag, FitDrag, COLD, SINGLE_ONLY);
SWEEP(hold_drag, HoldDrag, COLD, PLAIN);
SWEEP(damp_change, DampChange, COLD, PLAIN);

SWEEP(inner_portion, JumpAxis, COLD, SINGLE_ONLY);
SWEEP(series_coeff, JumpAxis, COLD, SINGLE_ONLY);
SWEEP(path_share, JumpAxis, COLD, SINGLE_ONLY);
SWEEP(pass_shares, JumpAxis, COLD, SINGLE_ONLY);
SWEEP(path_force, JumpAxis, COLD, SINGLE_ONLY);
SWEEP(jump_prolong, JumpProlong, COLD, PLAIN);
