// In turbulent flow, the cells do not resolve a scalar next to a wall that it crosses. A sample in
// the wall layer therefore follows the law of the wall, from the layer's edge down to the wall. On
// a wall with a flux, that gives the wall's own value.
#pragma once

#include "flow/flow.h"

typedef struct WallProfiles WallProfiles;

// As sampler_create. The result is NULL if the case has no scalars in turbulent flow.
Status wall_profiles_create(WallProfiles **created, Flow *flow, const double *positions,
                            int64_t count, Storage *storage, Error *error);

// Replaces such samples among `values`, which are ordered as in sampler_read. `time` is NaN if the
// variables are time averages. Collective.
void wall_profiles_apply(WallProfiles *profiles, const Field *variables, double time,
                         double *values);
