#include "scalar/part_flows.h"

#include "geometry/part_pieces.h"
#include "grid/row_list.h"
#include "kernels/scalar/table.h"

// A condition that acts on a cell's wall area is divided as that area is. Any other acts at a
// point.
static void add_shares(RowList *shares, const ScalarBC *bc, CutCells *cut_cells, int64_t index) {
  const ScalarBCFace *face = &bc->bc_faces.items[index];
  const Surface *surface = &bc->config->surfaces.items[face->surface];
  if (surface_part_count(surface) == 0) return;
  if (face->wire) {
    row_list_add(shares, wire_part(bc->config, face->wire->wire), &(ScalarFaceShare){index, 1});
    return;
  }
  const int64_t at[AXES] = {face->contact.at[0], face->contact.at[1], face->contact.at[2]};
  const PartPieces pieces = part_pieces_in(cut_cells, at, surface);
  if (pieces.first == pieces.end || (face->kind != BC_NEUMANN && face->turbulent_area == 0)) {
    row_list_add(shares, part_near(cut_cells, surface, face->position),
                 &(ScalarFaceShare){index, 1});
    return;
  }
  for (const PartPiece *piece = pieces.first; piece < pieces.end; piece++)
    row_list_add(shares, piece->part, &(ScalarFaceShare){index, piece->share});
}

Status part_flows_create(PartFlows *flows, const ScalarBC *bc, CutCells *cut_cells, Arena *arena,
                         Error *error) {
  *flows = (PartFlows){0};
  if (case_part_count(bc->config) == 0) return STATUS_OK;
  RowList shares = {sizeof *flows->shares};
  for (int64_t n = 0; n < bc->bc_faces.count; n++) add_shares(&shares, bc, cut_cells, n);
  SortedRows sorted;
  TRY(row_list_upload(&shares, case_part_count(bc->config), bc->level->device, &sorted, arena,
                      error));
  *flows = (PartFlows){sorted.items, sorted.firsts};
  return solid_set_status(&cut_cells->solid_set, error);
}

void part_flows_add(const PartFlows *flows, const ScalarBC *bc, int part, ScalarBoundary args,
                    Reduction *reduced) {
  const int64_t first = flows->firsts[part], count = flows->firsts[part + 1] - first;
  if (count == 0 || (args.weight == 0 && args.wall_weight == 0 && args.small_cell_weight == 0))
    return;
  args.grid = level_sweep(bc->level, args.value.precision);
  args.list = bc->uploaded;
  args.shares = flows->shares + first;
  args.offset = bc->config->equations.items[bc->scalar].offset;
  const Reduction sum =
      reduce_scalar_flows(bc->level->device, sweep_over_list(count, args.value.precision), &args);
  reduction_merge(reduced, &sum);
}
