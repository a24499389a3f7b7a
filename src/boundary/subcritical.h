// The outlets' head in a subcritical stratified flow, whose Froude number Fr = pi U / (N H) is
// below about 1. Long internal waves then travel upstream. An outlet whose head follows the
// displaced layers feeds those waves, and the flow drifts into a jet. So the head is blended
// towards the undisturbed stratification, which is the inlets'. This is valid only while the fluid
// leaves as it entered, neither mixed nor heated. The method and its thresholds are our own. All
// functions but subcritical_create are collective.
#pragma once

#include "boundary/hydrostatic.h"
#include "boundary/inlets.h"

// The moments of the buoyancy are weighted by the flux, so displacing the layers changes neither.
typedef struct {
  double mean, deviation;
} MeanAndDeviation;

typedef struct {
  const HydrostaticHead *head;
  const InletFluxes *inlets;
  bool is_possible, depends_on_time;
  InletStratification *undisturbed; // which the head reads
  double fraction;                  // the largest weight that the Froude number and diffusion allow
  MeanAndDeviation entering;
  BinMeans total;
  BinSample *samples;
  double *buoyancies, *speeds; // on the inlets' faces, and on the outlets'
} Subcritical;

Status subcritical_create(Subcritical *subcritical, HydrostaticHead *head,
                          const InletFluxes *inlets, Arena *arena, Error *error);

// Computes the inlets' stratification and Froude number. The inlet fluxes must be current.
void subcritical_evaluate(Subcritical *subcritical, double time);

// Sets the weight of the inlets' stratification for the present flow. Returns whether it changed.
bool subcritical_update(const Subcritical *subcritical, const Field velocity[AXES],
                        const Field *scalars);

// While the weight is fading, a steady solution can oscillate between the two heads. This function
// then sets the weight to zero for good, and returns whether it did.
bool subcritical_drop(const Subcritical *subcritical);
