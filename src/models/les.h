// The eddy viscosity of a large-eddy simulation; kernels/models/sgs.h has the models. It is
// found once a step, from the flow as it stands, and so is no part of the state.
#pragma once

#include "geometry/cut_cells.h"

typedef struct {
  const Level *level;
  const Case *config;
  Field viscosity; // with a model, or if it is to be written
  Field sizes[AXES];
  Field force[AXES]; // its stress and any body force
} SgsModel;

// Takes the memory. Not collective.
Status les_create(SgsModel *les, const Level *level, const Case *config, Arena *arena,
                  Error *error);

// Returns the largest viscosity times sum(1 / h^2), or 0 without a model. `aperture` has data if
// there are solids. Collective.
double les_find_viscosity(const SgsModel *les, const Field velocity[AXES],
                          const Field aperture[AXES]);

// Fills `force`. `body_force` may have no data. Not collective.
void les_find_force(const SgsModel *les, const Field velocity[AXES], const Field body_force[AXES]);
