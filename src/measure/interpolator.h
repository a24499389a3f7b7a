// Trilinear interpolation of the flow's variables at fixed points, up to the faces of the box.
#pragma once

#include "flow/flow.h"

typedef struct Interpolator Interpolator;

// These work as sampler_create and sampler_read do, but have no treatment of immersed walls: the
// pressure and the scalars come from the neighbouring cells that hold fluid, and are ABSENT if none
// does.
Status interpolator_create(Interpolator **created, const Flow *flow, const double *positions,
                           int64_t count, Storage *storage, Error *error);
const double *interpolator_read(Interpolator *interpolator, const Field *variables);
