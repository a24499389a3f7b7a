// Measures the quantities that the case's results use (case/quantity.h), and no others.
#pragma once

#include "measure/loads.h"
#include "measure/sampler.h"
#include "results/section.h"

typedef struct {
  Flow *flow;
  const Loads *loads;
  Sampler *probes;
  struct Gauge **gauges; // for each surface, part, slice and zone, and the fluid; NULL if not used
  AdvectingFlux advecting; // only if solids move, and no scalar has one
  // Of the state that is being measured, or NULL until they are needed:
  const double *probe_values;
  const PartLoad *part_loads;
  const Field *flux;
} Gauges;

// Call it before flow_start, and gauges_release afterwards, whatever the status. Not collective.
Status gauges_create(Gauges *gauges, Flow *flow, const Loads *loads, Sampler *probes, Arena *arena,
                     Error *error);
void gauges_release(Gauges *gauges);

// Finds the areas. Call it once, after loads_start. Collective, and all ranks get the same status.
Status gauges_start(Gauges *gauges, Error *error);

// Fills `values` for each of the case's quantities that is not a result. A value is ABSENT if its
// owner has no fluid. `variables` may differ from the flow's own in the pressure. Collective.
void gauges_measure(Gauges *gauges, const Field *variables, double *values);
