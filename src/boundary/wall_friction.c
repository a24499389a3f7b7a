#include "boundary/wall_friction.h"

#include "base/elementary.h"
#include "geometry/part_pieces.h"
#include "geometry/sheets.h"
#include "kernels/momentum/table.h"
#include "thin/moving_gaps.h"
#include "thin/passage.h"

static int compare_terms(const void *one, const void *other) {
  const FrictionTerm *a = one, *b = other;
  for (int axis = AXES - 1; axis >= 0; axis--)
    if (a->at[axis] != b->at[axis]) return ORDER_OF(a->at[axis], b->at[axis]);
  return ORDER_OF(a->order, b->order);
}

static void add_term(WallFriction *friction, FrictionTerm term) {
  LIST_ADD(&friction->terms, term);
}

static void find_centroid(const Grid *grid, const WallFace *face, double centroid[AXES]) {
  grid_position(grid, face->at, face->axis, centroid);
  for (int axis = 0; axis < AXES; axis++) centroid[axis] += face->to_centroid[axis];
}

// Beside a sheet, a gap has whole cells, which pass its flow at a lower speed.
static MovingGap gap_beside_sheet(CutCells *cut_cells, const WallFace *face) {
  double anchors[SIDES][AXES], point[AXES];
  for (int side = 0; side < SIDES; side++)
    if (!passage_anchor(&cut_cells->solid_set, index_beside(face->at, face->axis, side - 1).at,
                        anchors[side]))
      return (MovingGap){.fade = 1};
  for (int n = 0; n < AXES; n++) point[n] = 0.5 * (anchors[SIDE_LOW][n] + anchors[SIDE_HIGH][n]);
  MovingGap gap = moving_gap_at(&cut_cells->solid_set, point);
  gap.fade *= fmin(gap.cells / face->aperture, 1);
  return gap;
}

// A gap of two cells has faces for each wall, so the facing wall's share falls to nothing there.
// That share of the Couette stress nu slip / g passes from wall to wall and not through the face.
// The laminar form has a path of its own, through the closed faces, over g and one more cell.
static GapBlend blend_of(CutCells *cut_cells, const WallFace *face) {
  double centroid[AXES];
  find_centroid(&cut_cells->config->grid, face, centroid);
  const MovingGap gap = sheet_is_beside(cut_cells, face)
                            ? gap_beside_sheet(cut_cells, face)
                            : moving_gap_at(&cut_cells->solid_set, centroid);
  if (!gap.walls[SIDE_LOW]) return (GapBlend){NULL};
  const Case *config = cut_cells->config;
  const Surface *facing = gap.walls[walls_move_alike(face->surface, gap.walls[SIDE_LOW])];
  const double share = 0.5 * fmin(2 - gap.cells, 1);
  const double missing = case_is_non_newtonian(config)         ? 0
                         : case_has_variable_viscosity(config) ? 2 * share
                                                               : 2 * share / (1 + gap.cells);
  return (GapBlend){facing, gap.fade * (1 - share), gap.fade * share,
                    part_near(cut_cells, facing, centroid),
                    gap.fade * missing * face->aperture / (gap.width * gap.width)};
}

static void add_solid_term(WallFriction *friction, const WallFace *face, GapBlend gap) {
  const bool accelerates = formula_varies_in_time(face->surface->velocity[face->axis]);
  add_term(friction,
           (FrictionTerm){.at = {face->at[0], face->at[1], face->at[2]},
                          .wall_coeff = face->wall_coeff,
                          .area = face->area,
                          .to_wall = {face->to_wall[0], face->to_wall[1], face->to_wall[2]},
                          .surface = face->surface,
                          .face = face,
                          .accelerating_fraction = accelerates ? 1 - face->aperture : 0,
                          .gap = gap});
}

// Whether a moving wall of the box is within the reach of the rays that seek a face's gap.
static bool is_near_moving_box(const Case *config, const bool moves[AXES * SIDES],
                               const int64_t at[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const GridAxis *along = &config->grid.axis[face / SIDES];
    const int64_t node = at[face / SIDES];
    const double span = axis_node(along, node + 3) - axis_node(along, node - 2);
    if (moves[face] &&
        fabs(axis_node(along, node) - axis_node(along, face % SIDES * along->cells)) <= 4 * span)
      return true;
  }
  return false;
}

static void add_solid_terms(void *worker, void *context, Batch batch) {
  WallFriction *friction = worker;
  const RayContext *rays = context;
  CutCells *cut_cells = rays->cut_cells;
  const Case *config = cut_cells->config;
  for (int64_t n = batch.first; n < batch.end; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    if (face->axis != friction->axis || face->aperture == 0 || !surface_is_wall(face->surface))
      continue;
    const bool may_be_in_gap =
        config->walls_move || is_near_moving_box(config, rays->context, face->at);
    add_solid_term(friction, face, may_be_in_gap ? blend_of(cut_cells, face) : (GapBlend){NULL});
  }
}

static void list_solid_terms(WallFriction *friction, CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  bool moves[AXES * SIDES] = {false};
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &config->faces[n / SIDES][n % SIDES];
    for (int patch = 0; patch < face->patch_count; patch++)
      moves[n] |= is_moving_wall(boundary_surface(config, face->patches[patch]));
  }
  cut_cells_lend_to_tasks(cut_cells, (Tasks){add_solid_terms,
                                             moves,
                                             cut_cells->wall_faces.count,
                                             RAY_BATCH,
                                             friction,
                                             sizeof *friction,
                                             {TASK_LIST(&friction->terms)}});
}

// This is the coefficient in slow flow. boundary/thin_parts.h renews it.
static void add_wire_term(WallFriction *friction, const Case *config, const WireContact *contact) {
  const double lengthwise = contact->wire->direction[friction->axis];
  const double conductance = 2 * M_PI * (2 - lengthwise * lengthwise) * contact->length /
                             logarithm(contact->grid_radius / contact->wire->radius);
  add_term(friction, (FrictionTerm){.at = {contact->at[0], contact->at[1], contact->at[2]},
                                    .wall_coeff = conductance / grid_control_volume(&config->grid,
                                                                                    contact->at,
                                                                                    friction->axis),
                                    .surface = &config->surfaces.items[contact->wire->surface],
                                    .wire = contact});
}

// A wall half a cell away has the coefficient 2 / width^2, here times the no-slip fraction. The
// laminar kernels multiply lambda by the aperture, which must not act on this term, so it is
// divided out. In the cut-cell form, only the wetted part of the wall drags.
static FrictionTerm patch_term(const CutCells *cut_cells, const int64_t at[AXES], int component,
                               int axis, int side, double fraction) {
  const double width = axis_width(&cut_cells->config->grid.axis[axis], at[axis]);
  const double aperture = cut_cells_aperture(cut_cells, at, component);
  FrictionTerm term = {.at = {at[0], at[1], at[2]},
                       .wall_coeff = 2 * fraction / (width * width * aperture),
                       .box_axis = axis,
                       .box_side = side};
  if (!case_has_variable_viscosity(cut_cells->config)) return term;
  term.area = fraction * cut_cells_wetted_beside(cut_cells, at, component, axis, side) / width;
  term.wall_coeff = 2 * term.area / width;
  term.to_wall[axis] = 0.5 * outward(side) * width;
  return term;
}

static void add_patch_terms(WallFriction *friction, const Level *level, const CutCells *cut_cells,
                            int axis, int side) {
  const Box on_box = level_boundary_faces(level, axis, side);
  const Box faces = box_with_range(level_unknowns(level, friction->axis), axis,
                                   on_box.lo[axis] - side, on_box.hi[axis] - side);
  FOR_EACH_CELL(at, faces) {
    const Boundary *across = cut_cells_boundary_of(cut_cells, at, friction->axis);
    const GhostPatches patches =
        ghost_patches_at(cut_cells->config, at, friction->axis, axis, side);
    const double fraction = patches.fractions[0] + patches.fractions[1],
                 aperture = cut_cells_aperture(cut_cells, at, friction->axis);
    if (fraction == 0 || aperture == 0 || boundary_fixes_normal_velocity(across)) continue;
    add_term(friction, patch_term(cut_cells, at, friction->axis, axis, side, fraction));
  }
}

// Gives each face one entry, and sums the coefficients of its terms.
static Status merge_terms(WallFriction *friction, const Level *level, Arena *arena, Error *error) {
  FrictionTerm *first = friction->terms.items, *end = first + friction->terms.count;
  TRY_ALLOC(arena, friction->total_coeffs, friction->terms.count, error);
  for (FrictionTerm *term = first; term < end; term++) {
    const bool is_new = term == first || memcmp(term->at, term[-1].at, sizeof term->at) != 0;
    term->entry =
        is_new ? point_list_append(&friction->wall_velocity, level, term->at) : term[-1].entry;
    friction->total_coeffs[term->entry] += term->wall_coeff;
    if (term->gap.facing) LIST_ADD(&friction->gap_terms, term - first);
    if (term->accelerating_fraction > 0)
      point_list_append(&friction->closed_parts, level, term->at);
  }
  TRY(LIST_CHECK(&friction->gap_terms, error));
  TRY(point_list_finish(&friction->closed_parts, level, true, arena, error));
  return point_list_finish(&friction->wall_velocity, level, true, arena, error);
}

static Status list_unsheared(WallFriction *friction, const Level *level, const Case *config,
                             Arena *arena, Error *error) {
  PointList *unsheared = &friction->unsheared_velocity;
  const bool is_laminar = case_is_non_newtonian(config) || case_is_newtonian_in_cut_form(config);
  if (!is_laminar || !config->walls_move) return STATUS_OK;
  for (int64_t n = 0; n < friction->terms.count; n++)
    if (friction->terms.items[n].entry == unsheared->count)
      point_list_append(unsheared, level, friction->terms.items[n].at);
  return point_list_finish(unsheared, level, true, arena, error);
}

Status wall_friction_create(WallFriction *friction, int axis, const Level *level,
                            CutCells *cut_cells, Field wall_coeff, Arena *arena, Error *error) {
  *friction = (WallFriction){.axis = axis, .wall_coeff = wall_coeff};
  list_solid_terms(friction, cut_cells);
  for (int64_t n = 0; n < cut_cells->wire_contacts.count; n++)
    if (cut_cells->wire_contacts.items[n].staggered == axis)
      add_wire_term(friction, cut_cells->config, &cut_cells->wire_contacts.items[n]);
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &cut_cells->config->faces[n / SIDES][n % SIDES];
    const bool is_in_metrics =
        face_is_no_slip(face) && !case_has_variable_viscosity(cut_cells->config);
    if (n / SIDES != axis && face_has(face, boundary_is_no_slip) && !is_in_metrics)
      add_patch_terms(friction, level, cut_cells, n / SIDES, n % SIDES);
  }
  TRY(LIST_CHECK(&friction->terms, error));
  for (int64_t n = 0; n < friction->terms.count; n++) friction->terms.items[n].order = n;
  LIST_SORT(&friction->terms, compare_terms);
  TRY(merge_terms(friction, level, arena, error));
  TRY(list_unsheared(friction, level, cut_cells->config, arena, error));
  // The wall velocities are not evaluated yet, so their device buffer is free for this upload.
  PointList coeffs = friction->wall_velocity;
  coeffs.values = friction->total_coeffs;
  point_list_upload(&coeffs, level);
  point_list_set(&coeffs, level, wall_coeff, 1);
  return STATUS_OK;
}

void wall_friction_release(WallFriction *friction) {
  free(friction->terms.items);
  free(friction->gap_terms.items);
  point_list_release(&friction->wall_velocity);
  point_list_release(&friction->closed_parts);
  point_list_release(&friction->unsheared_velocity);
}

static double velocity_of(const FrictionTerm *term, int axis, const InletFluxes *inlets,
                          BCEvaluator *evaluator) {
  if (term->surface) return evaluator_wall_velocity(evaluator, term->surface, term->at, axis, true);
  const GhostPatches patches =
      ghost_patches_at(evaluator->config, term->at, axis, term->box_axis, term->box_side);
  return ghost_patches_velocity(&patches, axis, inlets, evaluator, false);
}

static double velocity_at(BCEvaluator *evaluator, const Surface *wall, int axis,
                          const double point[AXES]) {
  return wall->moves ? evaluator_surface_value(evaluator, wall, wall->velocity[axis], point, false)
                     : 0;
}

// The laminar form's velocity is the mean over the whole face, of which only the open part drifts.
double friction_term_drift(const FrictionTerm *term, BCEvaluator *evaluator) {
  const Surface *own = term->surface, *facing = term->gap.facing;
  const int axis = term->face->axis;
  const bool is_cut_form = case_has_variable_viscosity(evaluator->config);
  double centroid[AXES];
  find_centroid(&evaluator->config->grid, term->face, centroid);
  const double of_own = is_cut_form ? evaluator_wall_velocity(evaluator, own, term->at, axis, false)
                                    : velocity_at(evaluator, own, axis, centroid);
  const double of_facing = velocity_at(evaluator, facing, axis, centroid);
  return (is_cut_form ? 1 : term->face->aperture) *
         ((term->gap.own_weight - 1) * of_own + term->gap.facing_weight * of_facing);
}

double friction_term_slip(const FrictionTerm *term, BCEvaluator *evaluator) {
  double centroid[AXES];
  find_centroid(&evaluator->config->grid, term->face, centroid);
  return velocity_at(evaluator, term->gap.facing, term->face->axis, centroid) -
         velocity_at(evaluator, term->surface, term->face->axis, centroid);
}

// A face's first term is its solid's. In a gap, the term of the box's wall follows that one.
static double blended_velocity(const FrictionTerm *term, const FrictionTerm *first, int axis,
                               const InletFluxes *inlets, BCEvaluator *evaluator) {
  const double own = velocity_of(term, axis, inlets, evaluator);
  if (!first->gap.facing || term->wire) return own;
  const double blend =
      velocity_of(first, axis, inlets, evaluator) + friction_term_drift(first, evaluator);
  const double fade = first->gap.own_weight + first->gap.facing_weight;
  const double share = 2 * first->gap.facing_weight / fade;
  return term == first ? blend : share * blend + (1 - share) * fade * own;
}

// Moves the velocity of each solid's term from the face's centre to the wall below its fluid.
static void evaluate_on_walls(const WallFriction *friction, const Level *level,
                              BCEvaluator *evaluator) {
  const int component = friction->axis;
  double *means = friction->wall_velocity.values, *unsheared = friction->unsheared_velocity.values;
  memcpy(unsheared, means, (size_t)friction->wall_velocity.count * sizeof *means);
  for (int64_t n = 0; n < friction->terms.count; n++) {
    const FrictionTerm *term = &friction->terms.items[n];
    const Surface *surface = term->surface;
    if (!term->face || !surface->moves || term->wall_coeff == 0) continue;
    const double distance = term->area / term->wall_coeff;
    double foot[AXES];
    grid_position(&evaluator->config->grid, term->at, component, foot);
    for (int axis = 0; axis < AXES; axis++)
      foot[axis] += term->face->to_centroid[axis] - distance * term->face->normal[axis];
    const double shift =
        evaluator_surface_value(evaluator, surface, surface->velocity[component], foot, false) -
        evaluator_wall_velocity(evaluator, surface, term->at, component, false);
    const double turning =
        evaluator_turning(evaluator, surface, foot, term->face->normal, distance, component);
    const double weight = (term->gap.facing ? term->gap.own_weight : 1) * term->wall_coeff /
                          friction->total_coeffs[term->entry];
    means[term->entry] += weight * shift;
    unsheared[term->entry] += weight * (shift + turning);
  }
  point_list_upload(&friction->unsheared_velocity, level);
}

void wall_friction_evaluate(const WallFriction *friction, const InletFluxes *inlets,
                            BCEvaluator *evaluator) {
  double *means = friction->wall_velocity.values, *closed_part = friction->closed_parts.values;
  memset(means, 0, (size_t)friction->wall_velocity.count * sizeof *means);
  const FrictionTerm *first = friction->terms.items;
  for (int64_t n = 0; n < friction->terms.count; n++) {
    const FrictionTerm *term = &friction->terms.items[n];
    if (term->entry != first->entry) first = term;
    const double velocity = blended_velocity(term, first, friction->axis, inlets, evaluator);
    if (term->wall_coeff > 0)
      means[term->entry] += term->wall_coeff / friction->total_coeffs[term->entry] * velocity;
    if (term->accelerating_fraction > 0)
      *closed_part++ =
          term->accelerating_fraction *
          (term->gap.facing ? velocity_of(term, friction->axis, inlets, evaluator) : velocity);
  }
  if (friction->unsheared_velocity.count > 0) evaluate_on_walls(friction, inlets->level, evaluator);
  point_list_upload(&friction->closed_parts, inlets->level);
  point_list_upload(&friction->wall_velocity, inlets->level);
}

void wall_friction_add_source(const WallFriction *friction, const Level *level, double viscosity,
                              Field source) {
  const PointList *faces = &friction->wall_velocity;
  launch_wall_shear_source(level->device, sweep_over_list(faces->count, source.precision),
                           &(WallShearSource){.elements = faces->elements,
                                              .wall_velocity = faces->uploaded.data,
                                              .wall_coeff = friction->wall_coeff,
                                              .viscosity = viscosity,
                                              .source = source});
}
