// Means, deviations, extremes and flows over a section or over the fluid, in the case's units. The
// sums are exact, and every function is collective.
#pragma once

#include "measure/loads.h"
#include "results/section.h"

// A state of the flow. Its halos must be current.
typedef struct {
  const Flow *flow;
  const Field *variables;
  const Field *flux; // as advecting_flux_of gives it
} FlowState;

// Over no area, each is ABSENT.
typedef struct {
  double mean, deviation, least, most;
} Distribution;

// Gives that of a scalar or, for PRESSURE, of the total pressure, over the sections together. The
// mean is weighted by the volume flow if there is a net flow, and else by the area. The deviation
// takes a second pass, and is 0 unless it is asked for.
Distribution section_distribution(const FlowState *state, const FlowSection *sections, int count,
                                  int variable, bool with_deviation);

// All of the fluid, or a zone's.
typedef struct {
  Field outside; // single; the fraction of each cell that is left out, if it has data
  double volume;
  bool is_zone;
} FluidVolume;

// The same for a scalar in a volume.
Distribution fluid_distribution(const FlowState *state, FluidVolume volume, int variable,
                                bool with_deviation);

// And in a solid that conducts it.
Distribution solid_distribution(const Flow *flow, int scalar, const Solid *solid);

// The load is that of the fluid on the slice's low side upon the fluid on its high side, and flows
// count along its normal.
Load slice_load(const FlowState *state, const FlowSection *slice, double area, bool with_viscosity);
double slice_scalar_flow(const FlowState *state, const FlowSection *slice, int scalar);

typedef struct {
  double mean_velocity[AXES], max_speed;
} FluidMotion;

FluidMotion fluid_motion(const FlowState *state, FluidVolume volume);
