// The kernels of physical models. kernels/table.h explains the rows.
#pragma once

#include "kernels/models/buoyancy.h"
#include "kernels/models/rheology.h"
#include "kernels/models/sgs.h"
#include "kernels/models/wall_distance.h"
#include "kernels/models/wall_modelled.h"
#include "kernels/table.h"

REDUCTION(wale_viscosity, EddyViscosity, HOT, 0, 1, PLAIN, WITH_SOLIDS);
REDUCTION(vreman_viscosity, EddyViscosity, HOT, 0, 1, PLAIN, WITH_SOLIDS);
SWEEP(eddy_force, EddyForce, HOT, PLAIN, WITH_SOURCE);
SWEEP(wall_modelled_wale, WallModelledEddies, HOT, PLAIN);
SWEEP(wall_modelled_vreman, WallModelledEddies, HOT, PLAIN);
SWEEP(wall_distances, WallDistances, COLD, PLAIN);
SWEEP(add_buoyancy, AddBuoyancy, HOT, EACH_AXIS(PLAIN), EACH_AXIS(WITH_SOURCE));

SWEEP(slit_shear_rate, SlitShearRate, COLD, PLAIN);
SWEEP(centre_shear_viscosity, ShearViscosity, HOT, PLAIN);
SWEEP(edge_shear_viscosity, ShearViscosity, HOT, EACH_AXIS(PLAIN));
