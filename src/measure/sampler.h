// Samples the flow at fixed points, with second-order accuracy up to walls and solids.
#pragma once

#include "flow/flow.h"

typedef struct Sampler Sampler;

// `positions` has x, y, z for each of `count` points, which may be none. Call it before
// flow_start; the sampler lasts as long as the storage. Not collective: agree on the status.
Status sampler_create(Sampler **created, Flow *flow, const double *positions, int64_t count,
                      Storage *storage, Error *error);

// Gives every rank u, v, w, p and the scalars for each point, with the pressure in the case's
// units, or ABSENT in a solid. The values are valid until the next call. Collective.
const double *sampler_read(Sampler *sampler, const Field *variables);
