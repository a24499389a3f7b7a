// Headers in src/ hold these types of the zones' kernels.
#pragma once

#include "kernels/field.h"

// A cell that a zone reaches, or whose low faces' control volumes it does.
typedef struct {
  int32_t at[AXES];
  float cover;       // the fraction of the cell's fluid that lies in the zone
  float faces[AXES]; // likewise, for each control volume; 0 where the face is not the rank's
} ZoneCell;

// The mean velocity of a turning frame on the open part of a cell's low faces.
typedef struct {
  int32_t at[AXES];
  double velocity[AXES];
} FrameCell;
