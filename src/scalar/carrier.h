// The flux that carries scalars. A face's velocity is the mean over all of it, so where a solid
// moves, its part must be taken out.
#pragma once

#include "geometry/moment.h"
#include "grid/scatter.h"

typedef struct {
  int64_t at[AXES];
  int solid;
  double aperture, centroid[AXES]; // of its open part
} MovingFace;

typedef struct {
  const Level *level;
  bool is_needed;
  Field flux[AXES];
  Scatter closed[AXES], offsets[AXES];
  LIST_OF(MovingFace) faces[AXES]; // for each offset
} Carrier;

// These three are not collective. Call carrier_release afterwards, whatever the status.
Status carrier_create(Carrier *carrier, const Level *level, Survey *survey, Arena *arena,
                      Error *error);
void carrier_release(Carrier *carrier);
void carrier_evaluate(const Carrier *carrier, Moment *moment);

// The flux, with one layer of its halo, until the next call. Collective.
const Field *carrier_flux(const Carrier *carrier, const Field velocity[AXES]);
