// The kernels of loads, sections, derived fields and time averages. kernels/table.h explains the
// rows.
#pragma once

#include "kernels/measure/darcy.h"
#include "kernels/measure/derived_fields.h"
#include "kernels/measure/sections.h"
#include "kernels/measure/surface_loads.h"
#include "kernels/measure/time_averages.h"
#include "kernels/table.h"

SWEEP(copy_centred, CopyCentred, COLD, PLAIN);
SWEEP(add_open_velocity, OpenVelocity, COLD, PLAIN);

REDUCTION(box_loads, SurfaceLoads, COLD, LOAD_SUMS, 0, PLAIN);
REDUCTION(face_loads, SurfaceLoads, COLD, LOAD_SUMS, 0, PLAIN);
REDUCTION(cell_loads, SurfaceLoads, COLD, LOAD_SUMS, 0, PLAIN);
REDUCTION(open_cell_loads, OpenCells, COLD, LOAD_SUMS, 0, PLAIN);
REDUCTION(box_wall_units, SurfaceLoads, COLD, 2, 0, PLAIN);
REDUCTION(solid_wall_units, SurfaceLoads, COLD, 2, 0, PLAIN);

REDUCTION(section_moments, SectionMoments, COLD, MOMENT_SUMS, EXTREMES, PLAIN);
REDUCTION(slice_loads, SliceLoads, COLD, LOAD_SUMS, 0, PLAIN);
REDUCTION(slice_scalar_flow, SliceScalarFlow, COLD, 1, 0, PLAIN);
REDUCTION(fluid_motion, FluidMoments, COLD, AXES, 1, PLAIN);
REDUCTION(fluid_moments, FluidMoments, COLD, MOMENT_FLOW, EXTREMES, PLAIN);
REDUCTION(sample_integrals, Darcy, COLD, SAMPLE_SUMS, 0, PLAIN);
REDUCTION(plane_work, Darcy, COLD, PLANE_SUMS, 0, PLAIN);

SWEEP(add_products, AddProducts, HOT, PLAIN);
SWEEP(integrate_value, Integrate, HOT, PLAIN);
SWEEP(integrate_product, Integrate, HOT, PLAIN, EACH_AXIS(PLAIN));
SWEEP(time_mean, Integrate, COLD, PLAIN);
SWEEP(time_mean_product, Integrate, COLD, PLAIN);
SWEEP(time_covariance, Integrate, COLD, PLAIN);
