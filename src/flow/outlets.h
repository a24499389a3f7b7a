// The case's outlets; kernels/physics/outlets.h has their condition.
#pragma once

#include "geometry/survey.h"

typedef struct {
  Outlet args; // without fields
  int64_t count;
} OutletList;

typedef struct {
  const Level *level;
  OutletList *lists;
  int count;
} Outlets;

// Not collective.
Status outlets_create(Outlets *outlets, const Level *level, const Survey *survey, Arena *arena,
                      Error *error);

// Backflow is damped in full where more leaves an outlet than enters, and not at all where nothing
// leaves, so that a pressure difference can drive a flow. This settles that. Collective.
void outlets_weigh(const Outlets *outlets, const Field velocity[AXES]);

// Not collective.
void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure);

// Completes a velocity whose halo is current, on any level. `aperture` may have no data. Not
// collective.
void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]);
