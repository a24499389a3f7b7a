// The outlets' hydrostatic head on a coarse level of the steady solver. The pressure there is a
// correction, so an outlet holds the change of the head since the scalars were handed down. Without
// it, the level would answer every change of a stratification with a flow through the outlet.
#pragma once

#include "boundary/hydrostatic.h"

// It does nothing if the head does not depend on the scalars inside the box.
typedef struct {
  bool is_needed;
  const InletStratification
      *undisturbed; // of the finest level, or NULL; that share does not change
  Openings openings;
  HydrostaticHead head;
  double *restricted; // the head of each face
} CoarseHead;

// Not collective.
Status coarse_head_create(CoarseHead *coarse, const Level *level, const HydrostaticHead *finest,
                          Arena *arena, Error *error);

// Call once, after flow_start, with the level's apertures. Collective, as is the next.
void coarse_head_start(const CoarseHead *coarse, const Field aperture[AXES]);

// Sets the pressure beyond the outlets. With `is_restricted`, it counts from these scalars.
void coarse_head_impose(const CoarseHead *coarse, const Field *scalars, bool is_restricted,
                        Field pressure);
