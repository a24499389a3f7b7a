// The variables of a RANS model, with their initial and boundary values. turbulence/rans_solver.h
// advances them. Functions are collective unless they say otherwise.
#pragma once

#include "turbulence/eddy_diffusion.h"
#include "turbulence/rans_model.h"

typedef struct {
  const RansModel *model;
  VariableViscosity *viscosity;
  Field values[MOST_RANS_VARIABLES]; // their halos are current between steps
  double least[MOST_RANS_VARIABLES]; // the floor of each, far below any value that matters
  Field solid_fraction;              // zeros without solids
  PointList inlet_ghosts[MOST_RANS_VARIABLES]; // for the inlets' faces, and then the outlets'
  PointList solid_inflow[MOST_RANS_VARIABLES]; // what enters the cut cells of inlets and outlets
  // In a flow whose buoyancy acts on the model:
  const EddyDiffusion *buoyant;
  Field stratification;
} Rans;

// Returns the case's model, or NULL if it is not a RANS case. Not collective.
const RansModel *rans_model_of(const Case *config);

// Takes the memory, registers the variables, and sets the viscosity's law. These two are not
// collective. Call rans_release afterwards, whatever the status.
Status rans_create(Rans *rans, VariableViscosity *viscosity, Storage *storage, Error *error);
void rans_release(Rans *rans);

// Lets the buoyant scalars act on the model, if it has terms for them. Not collective.
void rans_add_buoyancy(Rans *rans, const EddyDiffusion *scalars);

// Sets the initial values. Not collective.
void rans_start(const Rans *rans);

// Evaluates and uploads what enters. The inlets' fluxes must be current. Not collective.
void rans_evaluate(const Rans *rans, BCEvaluator *evaluator);

// Sets the ghost cells, and renews the halos.
void rans_fill_ghosts(const Rans *rans, int variable);
void rans_fill_all_ghosts(const Rans *rans);

// The arguments of the model's kernels, without `terms`. Not collective.
RansFields rans_fields(const Rans *rans);

// These replace each value by its logarithm, and back, so that extrapolation keeps it positive.
// `values` is the model's own, or a copy.
void rans_to_logarithms(const Rans *rans, const Field *values);
void rans_from_logarithms(const Rans *rans);
