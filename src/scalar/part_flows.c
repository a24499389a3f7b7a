#include "scalar/part_flows.h"

#include "geometry/part_pieces.h"
#include "kernels/scalar/table.h"

typedef struct {
  int part;
  ScalarFaceShare share;
} PartShare;

typedef LIST_OF(PartShare) PartShares;

// A condition that acts on a cell's wall area is divided as that area is. Any other acts at a
// point.
static void add_shares(PartShares *shares, const ScalarBC *bc, CutCells *cut_cells, int64_t index) {
  const ScalarBCFace *face = &bc->bc_faces.items[index];
  const Surface *surface = &bc->config->surfaces.items[face->surface];
  if (surface_part_count(surface) == 0) return;
  if (face->wire) {
    LIST_ADD(shares, (PartShare){wire_part(bc->config, face->wire->wire), {index, 1}});
    return;
  }
  const int64_t at[AXES] = {face->contact.at[0], face->contact.at[1], face->contact.at[2]};
  const PartPieces pieces = part_pieces_in(cut_cells, at, surface);
  if (pieces.first == pieces.end || (face->kind != BC_NEUMANN && face->turbulent_area == 0)) {
    LIST_ADD(shares, (PartShare){part_near(cut_cells, surface, face->position), {index, 1}});
    return;
  }
  for (const PartPiece *piece = pieces.first; piece < pieces.end; piece++)
    LIST_ADD(shares, (PartShare){piece->part, {index, piece->share}});
}

static int compare_shares(const void *one, const void *other) {
  const PartShare *a = one, *b = other;
  return a->part != b->part ? ORDER_OF(a->part, b->part) : ORDER_OF(a->share.face, b->share.face);
}

static Status upload(PartFlows *flows, const ScalarBC *bc, PartShares *shares, Arena *scratch,
                     Error *error) {
  TRY(LIST_CHECK(shares, error));
  LIST_SORT(shares, compare_shares);
  ScalarFaceShare *sorted;
  TRY_ALLOC(scratch, sorted, shares->count, error);
  for (int64_t n = 0; n < shares->count; n++) {
    sorted[n] = shares->items[n].share;
    flows->firsts[shares->items[n].part + 1]++;
  }
  for (int n = 0; n < case_part_count(bc->config); n++) flows->firsts[n + 1] += flows->firsts[n];
  flows->shares = device_clone(bc->level->device, sorted, shares->count * (int64_t)sizeof *sorted);
  return STATUS_OK;
}

Status part_flows_create(PartFlows *flows, const ScalarBC *bc, CutCells *cut_cells, Arena *arena,
                         Error *error) {
  *flows = (PartFlows){0};
  if (case_part_count(bc->config) == 0) return STATUS_OK;
  TRY_ALLOC(arena, flows->firsts, case_part_count(bc->config) + 1, error);
  PartShares shares = {0};
  Arena scratch = {0};
  for (int64_t n = 0; n < bc->bc_faces.count; n++) add_shares(&shares, bc, cut_cells, n);
  const Status status = upload(flows, bc, &shares, &scratch, error);
  arena_release(&scratch);
  free(shares.items);
  return status == STATUS_OK ? solid_set_status(&cut_cells->solid_set, error) : status;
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
