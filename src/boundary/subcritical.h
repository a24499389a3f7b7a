// The outlets' head in a stratified inflow that is slower than its long internal waves. Those
// travel upstream, so an outlet that follows the layers as waves displace them feeds the waves, and
// the flow drifts into a jet. Such an outlet is in balance with the undisturbed layers instead,
// which are the inlets'. That holds only while the fluid that leaves is the one that came in, and
// has not been mixed or heated on the way. All but the first function are collective.
#pragma once

#include "boundary/hydrostatic.h"
#include "boundary/inlets.h"

// Of the buoyancy, weighted by the flow, so that displacing the layers changes neither.
typedef struct {
  double mean, deviation;
} Moments;

typedef struct {
  const HydrostaticHead *head;
  const InletFluxes *inlets;
  bool is_possible, depends_on_time;
  InletStratification *undisturbed; // which the head reads
  double fraction;                  // that the Froude number and diffusion allow it
  Moments entering;
  BinMeans total;
  BinSample *samples;
  double *buoyancies, *speeds; // on the inlets' faces, and on the outlets'
} Subcritical;

Status subcritical_create(Subcritical *subcritical, HydrostaticHead *head,
                          const InletFluxes *inlets, Arena *arena, Error *error);

// Finds the inlets' layers and Froude number, for the inflows as they stand.
void subcritical_evaluate(Subcritical *subcritical, double time);

// Sets the share of the undisturbed layers for the flow as it stands. True if it has changed.
bool subcritical_update(const Subcritical *subcritical, const Field velocity[AXES],
                        const Field *scalars);

// Where the layers have changed enough for the inlets' to fade, a steady flow can hover between
// the two heads. This gives up the inlets' for good in such a flow, and is true if it has.
bool subcritical_drop(const Subcritical *subcritical);
