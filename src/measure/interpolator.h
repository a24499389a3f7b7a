// The flow at fixed points, linear between the stored ones and up to the box's faces.
#pragma once

#include "flow/flow.h"

typedef struct Interpolator Interpolator;

// The arguments are as for sampler_create. A pressure or a scalar comes from the cells that have
// fluid, and is ABSENT if there are none.
Status interpolator_create(Interpolator **created, Flow *flow, const double *positions,
                           int64_t count, Storage *storage, Error *error);
const double *interpolator_read(Interpolator *interpolator, const Field *variables);
