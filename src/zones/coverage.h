// How much of the fluid in each cell and control volume a zone holds, on the host. None of it
// depends on the partition, and nothing here is collective.
#pragma once

#include "geometry/cell_flags.h"
#include "geometry/domain.h"
#include "kernels/zones/types.h"
#include "shapes/zone_shape.h"

// It points into itself, so it must not be moved.
typedef struct {
  const Zone *zone;
  const Level *level;
  CutCells *cut_cells;
  ZoneShape shape;
  CellFlags flags;
  Arena arena;
  LIST_OF(ZoneCell) cells;
  LIST_OF(FrameCell) frame; // one for each of the cells, if the zone turns
  Reduction volume;         // of the rank's part of the zone's fluid
  double thickness;         // of a fan, along its direction: the largest in the rank's rows
} Coverage;

// Call coverage_release afterwards, whatever the status.
Status coverage_find(Coverage *coverage, Domain *domain, const Zone *zone, Error *error);
void coverage_release(Coverage *coverage);
