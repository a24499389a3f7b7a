#include "multigrid/coarse_grids.h"

Status coarse_grids_create(CoarseGrids *grids, const Level *finest, CoarseningRule rule,
                           const IBFields *ib, const Field *conductance, bool has_sheets,
                           Arena *arena, Error *error) {
  grids->ib_levels = NULL;
  TRY(hierarchy_create(&grids->hierarchy, finest, rule, arena, error));
  if (!ib) return STATUS_OK;
  IBHierarchy *ib_levels;
  TRY_ALLOC(arena, ib_levels, 1, error);
  ib_hierarchy_create(ib_levels, &grids->hierarchy, ib);
  if (conductance) memcpy(ib_levels->conductance[0], conductance, AXES * sizeof *conductance);
  grids->ib_levels = ib_levels;
  if (!has_sheets) return STATUS_OK;
  SheetTransfer *sheets;
  TRY_ALLOC(arena, sheets, grids->hierarchy.count, error);
  for (int n = 0; n + 1 < grids->hierarchy.count; n++)
    TRY(sheet_transfer_create(&sheets[n], grids->hierarchy.transfers[n], error));
  ib_levels->sheets = sheets;
  return STATUS_OK;
}

void coarse_grids_start(const CoarseGrids *grids, const LinearFields *scratch) {
  if (grids->ib_levels) ib_hierarchy_coarsen(grids->ib_levels, scratch);
}
