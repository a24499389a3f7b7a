#include "boundary/thin_parts.h"

#include "kernels/momentum/table.h"

typedef struct {
  LIST_OF(RenewedFace) faces;
  LIST_OF(RenewedDrag) drags;
  RowList of_rows;
} Lists;

static void add_to_row(Lists *lists, const RenewedFace *face, int64_t drag, int row) {
  bool is_new = row != NO_ROW;
  for (int64_t n = face->first; n < drag; n++)
    is_new &= lists->drags.items[n].surface != row && lists->drags.items[n].part != row;
  if (is_new) row_list_add(&lists->of_rows, row, face);
}

// The terms of one face run from `first` to before `end`.
static void add_face(Lists *lists, const Case *config, const FrictionTerm *first,
                     const FrictionTerm *end) {
  RenewedFace face = {NARROWED(first->at), lists->drags.count, .entry = first->entry};
  for (const FrictionTerm *term = first; term < end; term++) {
    if (!term->wire) face.fixed_coeff += term->wall_coeff;
    const double loss_coeff = term->face ? term->face->loss_coeff : 0;
    if (!term->wire && !(loss_coeff > 0)) continue;
    const int part = friction_term_part(config, term);
    LIST_ADD(&lists->drags,
             (RenewedDrag){.link = term->wire ? wire_link_of(term->wire) : (WireLink){0},
                           .loss_coeff = loss_coeff,
                           .surface = (int)(term->surface - config->surfaces.items),
                           .part = part == NO_PART ? NO_ROW : part_row(config, part)});
  }
  face.end = lists->drags.count;
  if (face.end > face.first) LIST_ADD(&lists->faces, face);
  for (int64_t n = face.first; n < face.end && !case_has_variable_viscosity(config); n++) {
    add_to_row(lists, &face, n, lists->drags.items[n].surface);
    add_to_row(lists, &face, n, lists->drags.items[n].part);
  }
}

static Status list_renewed(ThinFaces *faces, const Level *level, const Case *config, Arena *arena,
                           Error *error) {
  const FrictionTerm *terms = faces->friction->terms.items;
  const int64_t count = faces->friction->terms.count;
  Lists lists = {.of_rows = {sizeof(RenewedFace)}};
  for (int64_t first = 0, end = 0; first < count; first = end) {
    while (end < count && terms[end].entry == terms[first].entry) end++;
    add_face(&lists, config, terms + first, terms + end);
  }
  faces->renewed_count = lists.faces.count;
  faces->renewed = device_clone(level->device, lists.faces.items,
                                lists.faces.count * (int64_t)sizeof(RenewedFace));
  faces->drags = device_clone(level->device, lists.drags.items,
                              lists.drags.count * (int64_t)sizeof(RenewedDrag));
  free(lists.faces.items);
  free(lists.drags.items);
  TRY(row_list_upload(&lists.of_rows, case_surfaces_and_parts(config), level->device,
                      &faces->of_rows, arena, error));
  TRY(LIST_CHECK(&lists.faces, error));
  return LIST_CHECK(&lists.drags, error);
}

Status thin_parts_create(ThinParts *thin, const Level *level, const CutCells *cut_cells,
                         const WallFriction friction[AXES], Arena *arena, Error *error) {
  *thin = (ThinParts){level, .has_renewed_drag = cut_cells->has_renewed_drag};
  for (int axis = 0; axis < AXES; axis++) {
    ThinFaces *faces = &thin->faces[axis];
    faces->friction = &friction[axis];
    faces->parted_count = cut_cells->parted_faces[axis].count;
    if (faces->parted_count > 0)
      faces->parted = device_clone(level->device, cut_cells->parted_faces[axis].items,
                                   faces->parted_count * (int64_t)sizeof(PartedFace));
    if (thin->has_renewed_drag) TRY(list_renewed(faces, level, cut_cells->config, arena, error));
  }
  return STATUS_OK;
}

static PartedLinks links_of(const ThinParts *thin, const Momentum *equation, int axis) {
  return (PartedLinks){.grid = level_sweep(thin->level, equation->velocity->precision),
                       .faces = thin->faces[axis].parted,
                       .velocity = equation->velocity[axis],
                       .viscosity = equation->viscosity};
}

void thin_parts_part_stage(const ThinParts *thin, const Momentum *equation, double weight,
                           const Field predicted[AXES], const Field *kept) {
  for (int axis = 0; axis < AXES; axis++) {
    if (thin->faces[axis].parted_count == 0) continue;
    PartedLinks args = links_of(thin, equation, axis);
    args.predicted = predicted[axis];
    args.weight = weight;
    if (kept) args.kept = kept[axis];
    launch_part_stage(thin->level->device,
                      sweep_over_list(thin->faces[axis].parted_count, args.grid.precision), &args);
  }
}

void thin_parts_part_residual(const ThinParts *thin, const Momentum *equation,
                              const SimplecFields *work, Damping damping) {
  for (int axis = 0; axis < AXES; axis++) {
    if (thin->faces[axis].parted_count == 0) continue;
    PartedLinks args = links_of(thin, equation, axis);
    args.residual = work->residual[axis];
    args.change = work->change[axis];
    args.d_coeff = work->d_coeff[axis];
    args.jacobi_fraction = damping.excess / (1 + damping.excess);
    launch_part_residual(thin->level->device,
                         sweep_over_list(thin->faces[axis].parted_count, args.grid.precision),
                         &args);
  }
}

static RenewedDrags all_drags(const ThinParts *thin, const Momentum *equation, int axis) {
  const ThinFaces *faces = &thin->faces[axis];
  return (RenewedDrags){
      .grid = level_sweep(thin->level, equation->velocity->precision),
      .faces = faces->renewed,
      .drags = faces->drags,
      .axis = axis,
      .velocity = {equation->velocity[0], equation->velocity[1], equation->velocity[2]},
      .aperture = equation->ib.aperture[axis],
      .wall_coeff = equation->ib.wall_coeff[axis],
      .viscosity = equation->viscosity,
      .wall_velocity = faces->friction->wall_velocity.uploaded.data};
}

void thin_parts_renew_drag(const ThinParts *thin, const Momentum *equation,
                           const Field *viscosities, float *const friction[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    if (thin->faces[axis].renewed_count == 0) continue;
    RenewedDrags args = all_drags(thin, equation, axis);
    if (viscosities) args.viscosities = *viscosities;
    if (friction) args.friction = friction[axis];
    launch_renew_drag(thin->level->device,
                      sweep_over_list(thin->faces[axis].renewed_count, args.grid.precision), &args);
  }
}

int64_t thin_parts_drags_of(const ThinParts *thin, const Momentum *equation, int axis, int row,
                            RenewedDrags *args) {
  const SortedRows rows = thin->faces[axis].of_rows;
  if (!rows.items) return 0;
  *args = all_drags(thin, equation, axis);
  args->faces = (const RenewedFace *)rows.items + rows.firsts[row];
  args->row = row;
  return rows.firsts[row + 1] - rows.firsts[row];
}

void thin_parts_add_loads(const ThinParts *thin, const Momentum *equation, int row,
                          Reduction *sums) {
  for (int axis = 0; axis < AXES; axis++) {
    RenewedDrags args;
    const int64_t count = thin_parts_drags_of(thin, equation, axis, row, &args);
    if (count == 0) continue;
    const Reduction part = reduce_renewed_loads(thin->level->device,
                                                sweep_over_list(count, args.grid.precision), &args);
    reduction_merge(sums, &part);
  }
}
