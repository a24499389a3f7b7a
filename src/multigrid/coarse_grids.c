#include "multigrid/coarse_grids.h"

Status coarse_grids_create(CoarseGrids *grids, const Level *finest, const IBFields *ib,
                           Arena *arena, Error *error) {
  grids->ib_levels = NULL;
  TRY(hierarchy_create(&grids->hierarchy, finest, arena, error));
  if (!ib) return STATUS_OK;
  IBHierarchy *ib_levels;
  TRY_ALLOC(arena, ib_levels, 1, error);
  ib_hierarchy_create(ib_levels, &grids->hierarchy, ib);
  grids->ib_levels = ib_levels;
  return STATUS_OK;
}

void coarse_grids_start(const CoarseGrids *grids, const LinearFields *scratch) {
  if (grids->ib_levels) ib_hierarchy_coarsen(grids->ib_levels, scratch);
}
