// What the fluid does to each surface; kernels/measure/surface_loads.h has the terms.
#pragma once

#include "flow/flow.h"

// In the user's units.
typedef struct {
  double force[AXES], torque[AXES], mean_pressure, flow_rate;
} Load;

enum { LOAD_NUMBERS = sizeof(Load) / sizeof(double) };

typedef struct {
  const void *list; // on the device
  int64_t count;
} ContactList;

typedef struct {
  ContactList box, faces, cells;
  Reduction area, of_offset; // this rank's; the second has the loads of the pressure's datum
  Reduction of_unit; // and this those of a pressure of 1 in all fluid that reaches an outlet
} SurfaceContacts;

typedef struct {
  const Flow *flow;
  SurfaceContacts *contacts;
  double *areas;
  Load *pressure_responses; // by how much the loads rise with the pressure of all outlets
  Load *loads;              // as last measured
} Loads;

// Call before flow_start. They last as long as the flow. Not collective: agree on the status.
Status loads_create(Loads *loads, Flow *flow, Storage *storage, Error *error);

// The rest are collective. Call this one once.
void loads_start(Loads *loads);

// Measures one surface, for the flow's variables or others of their kind. The halos must be
// current.
const Load *loads_measure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]);

// Measures them all.
const Load *loads_measure_all(const Loads *loads, const Field variables[FLOW_VARIABLES]);

// The mean y+ of the centres of the cells at a wall, or at a solid at rest; 0 for other surfaces.
double loads_wall_units(const Loads *loads, int surface);

// Whether the loads of a mean flow are the mean loads.
bool loads_are_linear(const Flow *flow);
