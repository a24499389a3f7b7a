// The outlets' hydrostatic head on a coarse level of the steady solver. The coarse pressure is a
// correction, so an outlet imposes the change of the head since the scalars were restricted.
// Otherwise the level would answer every change of a stratification with a flow through the outlet.
#pragma once

#include "boundary/hydrostatic.h"

typedef struct {
  // Whether the head depends on the scalars inside the domain. If not, the functions do nothing.
  bool is_needed;
  // The finest level's, or NULL. Its fraction of the head does not follow the scalars.
  const InletStratification *undisturbed;
  Openings openings;
  HydrostaticHead head;
  double *restricted; // each face's head for the restricted scalars
} CoarseHead;

// Not collective.
Status coarse_head_create(CoarseHead *coarse, const Level *level, const HydrostaticHead *finest,
                          Arena *arena, Error *error);

// Call once, after flow_start, with the level's apertures. Collective.
void coarse_head_start(CoarseHead *coarse, const Field aperture[AXES]);

// Sets the pressure in the outlets' ghost cells. With `is_restricted`, these scalars are the
// restricted ones, from which later changes are counted. Collective.
void coarse_head_impose(CoarseHead *coarse, const Field *scalars, bool is_restricted,
                        Field pressure);
