// The kernels of a variable viscosity and of the wall treatment. kernels/table.h explains the rows.
#pragma once

#include "kernels/table.h"
#include "kernels/viscous/coefficients.h"
#include "kernels/viscous/kinematics.h"
#include "kernels/viscous/momentum.h"
#include "kernels/viscous/open_faces.h"
#include "kernels/viscous/rk3.h"
#include "kernels/viscous/sampled_stress.h"
#include "kernels/viscous/wall_layer.h"

SWEEP(fluid_velocity, FluidVelocity, HOT, PLAIN);
SWEEP(closed_velocity, FluidVelocity, COLD, PLAIN);
SWEEP(fluid_mass_source, FluidMassSource, COLD, PLAIN);
SWEEP(cut_face_start, CutFaceStart, COLD, EACH_AXIS(PLAIN));
SWEEP(strain_rate, StrainRate, TUNED, PLAIN);

SWEEP(apply_wall_law, WallLayerKernel, COLD, PLAIN);
SWEEP(layer_shear_rate, WallLayerKernel, COLD, PLAIN);
REDUCTION(wall_units, WallLayerKernel, COLD, WALL_SUMS, 1, PLAIN);

SWEEP(face_viscosities, FaceViscosities, HOT, EACH_AXIS(SINGLE_ONLY));
SWEEP(wall_drag, WallDrag, COLD, SINGLE_ONLY);
SWEEP(least_widths, CoarseDrag, COLD, SINGLE_ONLY);
SWEEP(coarsen_drag, CoarseDrag, HOT, SINGLE_ONLY);
SWEEP(damp_edges, EdgeDamping, COLD, SINGLE_ONLY);

SWEEP(cut_simplec_start, CutSimplec, TUNED, EACH_SCHEME(ON_AXIS(0)), EACH_SCHEME(ON_AXIS(1)),
      EACH_SCHEME(ON_AXIS(2)));
SWEEP(cut_mass_defect, CutSimplec, HOT, PLAIN);
SWEEP(cut_coarse_source, CutSimplec, HOT, EACH_AXIS(PLAIN));
SWEEP(cut_simplec_relax, CutSimplec, HOT, EACH_AXIS(SINGLE_ONLY));
SWEEP(cut_change_to_flux, CutSimplec, HOT, SINGLE_ONLY);
SWEEP(cut_wall_source, CutWallDrag, COLD, PLAIN);
SWEEP(open_face_drag, OpenMomentum, COLD, PLAIN);
SWEEP(open_face_source, OpenMomentum, COLD, PLAIN);
REDUCTION(drag_loads, CutWallDrag, COLD, 2 * AXES, 0, PLAIN);

SWEEP(cut_predict, CutPredict, HOT, EACH_SCHEME(ON_AXIS(0)), EACH_SCHEME(ON_AXIS(1)),
      EACH_SCHEME(ON_AXIS(2)));
SWEEP(cut_explicit_update, CutUpdate, HOT, EACH_AXIS(PLAIN));
SWEEP(cut_implicit_rhs, CutSystem, HOT, EACH_AXIS(PLAIN));
SWEEP(cut_implicit_update, CutSystem, HOT, EACH_AXIS(PLAIN));
SWEEP(cut_system_residual, CutSystem, HOT, EACH_AXIS(SINGLE_ONLY));
SWEEP(cut_system_relax, CutSystem, HOT, EACH_AXIS(SINGLE_ONLY));
SWEEP(viscous_pressure, ViscousPressure, HOT, SINGLE_ONLY);
REDUCTION(cut_rates, CutRates, PADDED, 0, CUT_MAXIMA, PLAIN);
SWEEP(match_sampled_stress, WallLayerKernel, COLD, PLAIN);
