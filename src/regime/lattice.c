#include "regime/lattice.h"

Status lattice_create(Grid *lattice, const Grid *grid, int64_t most, Arena *arena, Error *error) {
  bool is_2d = false;
  for (int axis = 0; axis < AXES; axis++) is_2d |= grid->axis[axis].cells == 1;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *fine = &grid->axis[axis];
    GridAxis *coarse = &lattice->axis[axis];
    *coarse = (GridAxis){.cells = min_int(fine->cells, is_2d ? 8 * most : most),
                         .periodic = fine->periodic};
    TRY_ALLOC(arena, coarse->nodes, coarse->cells + 1, error);
    for (int64_t node = 0; node < coarse->cells; node++)
      coarse->nodes[node] = fine->nodes[node * fine->cells / coarse->cells];
    coarse->nodes[coarse->cells] = fine->nodes[fine->cells];
  }
  return STATUS_OK;
}

const Trace *lattice_trace(SolidSet *solid_set, const double point[AXES], int axis) {
  return solid_set_trace(
      solid_set, ray_through(point, axis, solid_set->box.lo[axis], solid_set->box.hi[axis]));
}

Chord chord_of(const Trace *trace, const GridAxis *along, int64_t number) {
  const Crossing *low = number > 0 ? &trace->crossings.items[number - 1] : NULL;
  const Crossing *high = number < trace->crossings.count ? &trace->crossings.items[number] : NULL;
  return (Chord){
      .ends = {low ? low->at : along->nodes[0], high ? high->at : along->nodes[along->cells]},
      .crossings = {low, high},
      .solid = !low          ? trace->solid
               : low->enters ? low->solid
                             : NO_SOLID};
}

const Boundary *patch_opposite(const Case *config, int axis, int side, const double point[AXES]) {
  const BoxFace *face = &config->faces[axis][side];
  if (!face->cells) return face->whole;
  int64_t at[AXES];
  for (int n = 0; n < AXES; n++) at[n] = axis_cell_at(&config->grid.axis[n], point[n]);
  return case_boundary_at(config, axis, side, at);
}

double outline_per_width(const Crossing *crossing, int axis, int plane_normal) {
  const double along = crossing->normal[axis];
  const double across = crossing->normal[AXES - axis - plane_normal];
  return along != 0 ? fabs(along) / sqrt(along * along + across * across) : 0;
}
