// The force, torque, mean pressure and flow rate of each boundary and solid.
// kernels/measure/surface_loads.h has the terms of the sums.
#pragma once

#include "flow/flow.h"
#include "measure/surface_elements.h"

// The values are in the case's units.
typedef struct {
  double force[AXES], torque[AXES], mean_pressure, flow_rate;
} Load;

enum { LOAD_NUMBERS = sizeof(Load) / sizeof(double) };

typedef struct {
  Load load;
  double pressure_force[AXES];
} PartLoad;

enum { PART_LOAD_NUMBERS = sizeof(PartLoad) / sizeof(double) };

// The sums of measure/wall_motion_loads.h for each surface, which change only with the boundary
// conditions.
typedef struct {
  Reduction *constant, *present;
  int64_t evaluation; // of the FlowBC, to which `present` belongs; 0 before the first
} MotionLoads;

// Each array has an entry for each of the case's surfaces. The first three then have one for each
// named part, at its part_row.
typedef struct {
  const Flow *flow;
  SurfaceElements *elements;
  double *areas;
  Load *pressure_responses; // the derivatives of the loads by a pressure added to all outlets
  Load *loads;              // as last measured
  WallUnits *walls;         // likewise
  PartLoad *of_parts;       // likewise, but only for each part
  MotionLoads *motion;
  Reduction *sums, *part_sums; // scratch
} Loads;

// Call it before flow_start. The loads last as long as the storage. Not collective: agree on the
// status.
Status loads_create(Loads *loads, const Flow *flow, Storage *storage, Error *error);

// Says whether the loads are linear in the variables, so that the loads of the mean flow are the
// mean loads. Not collective.
bool loads_are_linear(const Flow *flow);

// Converts the combined sums of kernels/measure/surface_loads.h. Not collective.
Load load_from_sums(const Reduction *sums, double density, double area);

// The arguments of the kernels of kernels/measure/surface_loads.h, but for a list. Not collective.
struct SurfaceLoads loads_arguments(const Flow *flow, const Field variables[FLOW_VARIABLES]);

// The remaining functions are collective.

// Sums the areas and the pressure responses over the ranks. Call it once, before measuring.
void loads_start(Loads *loads);

// Measures one surface. `variables` are the flow's own, or others such as their time averages, and
// their halos must be current.
const Load *loads_measure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]);
const Load *loads_measure_all(const Loads *loads, const Field variables[FLOW_VARIABLES]);

// Measures the surfaces that pass the test, with one wait for the device and one all-reduce.
typedef bool SurfaceTest(const Surface *surface);
const Load *loads_measure_some(const Loads *loads, SurfaceTest *test,
                               const Field variables[FLOW_VARIABLES]);

// Measures all the parts of case/parts.h. Their loads add up to those of their solids.
const PartLoad *loads_measure_parts(const Loads *loads, const Field variables[FLOW_VARIABLES]);

// Measures only the force and the torque that the pressure exerts.
Load loads_of_pressure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]);

// Measures y+ and the stress of the wall treatment on each surface. Returns NULL if there is none.
const WallUnits *loads_measure_walls(const Loads *loads);

// Gives the area-weighted mean y+ of the first cell centres at a wall, or at a solid that is at
// rest. It gives 0 for any other surface.
double loads_y_plus(const Loads *loads, int surface);
