// The fluid's kinematic viscosity: a constant molecular one, plus the eddy viscosity of a model.
// The solvers read it here, and never ask which model is on.
#pragma once

#include "turbulence/rans.h"

// `self` is passed to both functions.
typedef struct {
  const void *self;
  // Renews the eddy viscosity and its halo, from a velocity whose halo is current. Returns the
  // largest eddy viscosity times sum(1 / h^2), which limits an explicit step. Collective.
  double (*update)(const void *self, const Field velocity[AXES]);
  // total = force + div(nu_t (grad(u) + grad(u)^T)). `force` may have no cells. Not collective.
  void (*add_stress)(const void *self, const Field velocity[AXES], const Field force[AXES],
                     const Field total[AXES]);
} ViscosityModel;

typedef struct {
  double molecular;
  // The rest is zero without a model.
  ViscosityModel model;
  Field eddy;        // nu_t, at the cell centres
  Field force[AXES]; // the momentum sources plus the divergence of the eddy stress
  // With the cut-cell form of momentum, these replace `model` and `force`. Else they are NULL.
  VariableViscosity *variable;
  Rans *rans;                    // only with a RANS model
  EddyDiffusion *eddy_diffusion; // only for the scalars of a turbulent flow
} Viscosity;

INLINE bool viscosity_has_model(const Viscosity *viscosity) { return viscosity->model.update; }

// Calls the model's `update`, or returns 0 without a model.
INLINE double viscosity_update(const Viscosity *viscosity, const Field velocity[AXES]) {
  const ViscosityModel *model = &viscosity->model;
  return model->update ? model->update(model->self, velocity) : 0;
}

// Renews `force`, which needs a model.
INLINE void viscosity_find_force(const Viscosity *viscosity, const Field velocity[AXES],
                                 const Field sources[AXES]) {
  viscosity->model.add_stress(viscosity->model.self, velocity, sources, viscosity->force);
}
