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
  double lowest_pressure, highest_pressure; // over density, and less the datum
} Outlets;

// Not collective.
Status outlets_create(Outlets *outlets, const Level *level, const Survey *survey, Arena *arena,
                      Error *error);

// Settles how much of its kinetic energy backflow pays for: all where more leaves an outlet than
// enters, and none where nothing leaves, so that a pressure difference can drive a flow. But the
// energy that comes in free must not exceed what goes out and the pressures' work, or a jet would
// feed itself. Collective.
void outlets_weigh(const Outlets *outlets, const Field velocity[AXES]);

// Not collective.
void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure);

// Completes a velocity whose halo is current, on any level. `aperture` may have no data. Not
// collective.
void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]);
