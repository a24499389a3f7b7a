#include "boundary/inlets.h"

#include "boundary/junctions.h"
#include "shapes/fractions.h"

// The prescribed fluxes may be out of balance by this fraction, which discretisation error
// explains.
static const double MAX_IMBALANCE = 0.01;

static void add_inlet_faces(InletFluxes *inlets, CutCells *cut_cells, int axis, int side) {
  const Grid *grid = &cut_cells->config->grid;
  const Box layer = level_boundary_faces(inlets->level, axis, side);
  FOR_EACH_CELL(at, layer) {
    const Boundary *inlet = cut_cells_boundary_of(cut_cells, at, axis);
    const double aperture = cut_cells_aperture(cut_cells, at, axis);
    if (!boundary_has_given_flow(inlet) || aperture == 0) continue;
    InletFace face = {.at = {at[0], at[1], at[2]},
                      .axis = axis,
                      .region = cut_cells_region(cut_cells, index_beside(at, axis, -side).at),
                      .inlet = boundary_surface(cut_cells->config, inlet),
                      .outward_area = outward(side) * aperture * grid_face_area(grid, at, axis)};
    grid_position(grid, at, axis, face.centroid);
    if (aperture < 1) {
      const Fraction fraction = fraction_of(&cut_cells->solid_set, at, axis, 0);
      memcpy(face.centroid, fraction.centroid, sizeof face.centroid);
    }
    face.shape = face_profiles_shape(&inlets->profiles.faces[axis][side], inlet, face.centroid);
    LIST_ADD(&inlets->faces, face);
  }
}

static void add_moving_cell(InletFluxes *inlets, CutCells *cut_cells, const CutCell *cut,
                            bool has_inlet, const Surface *outlet, const Junction *junction) {
  MovingCell cell = {.at = {cut->at[0], cut->at[1], cut->at[2]},
                     .region = cut_cells_region(cut_cells, cut->at),
                     .surface = cut_cell_surface(cut_cells->config, cut),
                     .junction = junction,
                     .outlet = outlet,
                     .solid_fraction = 1 - cut_cells_fluid_fraction(cut_cells, cut->at),
                     .area = cut->area};
  if (junction && junction_moving_wall(junction)) cell.surface = junction_moving_wall(junction);
  if (junction && junction_fade(junction) < 1)
    inlets->has_wedge[cell.surface - cut_cells->config->surfaces.items] = true;
  bool moves = cell.surface->moves || has_inlet || junction;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const Index3 face = index_beside(cut->at, axis, side);
    cell.face_surfaces[axis][side] = moving_surface_of(cut_cells, face.at, axis);
    cell.closed[axis][side] = 1 - cut_cells_aperture(cut_cells, face.at, axis);
    moves |= cell.face_surfaces[axis][side] != NULL;
  }
  if (!moves) return;
  LIST_ADD(&inlets->cells, cell);
  point_list_append(&inlets->mass_source, inlets->level, cell.at);
}

static Status add_piece(InletFluxes *inlets, const CutCells *cut_cells, int64_t number,
                        Arena *arena, Error *error) {
  const CutCell *cut = &cut_cells->cells.items[number];
  InletPoint *point;
  TRY_ALLOC(arena, point, 1, error);
  *point =
      inlet_point_at(&inlets->patch_profiles, cut_cells, cut->surface, cut->centroid, cut->normal);
  InletFace face = {.at = {cut->at[0], cut->at[1], cut->at[2]},
                    .axis = NO_AXIS,
                    .region = cut_cells_region(cut_cells, cut->at),
                    .inlet = point->inlet,
                    .outward_area = sqrt(dot(cut->normal, cut->normal)),
                    .shape = point->shape,
                    .point = point,
                    .cut_cell = number,
                    .moving_cell = inlets->cells.count};
  memcpy(face.centroid, cut->centroid, sizeof face.centroid);
  LIST_ADD(&inlets->faces, face);
  return STATUS_OK;
}

// The entries of a cell follow each other, and end with the one that is not secondary.
static Status add_cut_cells(InletFluxes *inlets, CutCells *cut_cells, Arena *arena, Error *error) {
  const Surface *outlet = NULL;
  const CutCell *first = cut_cells->cells.items;
  int64_t faces_before = inlets->faces.count;
  bool *is_junction;
  TRY_ALLOC(arena, is_junction, cut_cells->cells.count, error);
  junctions_mark(cut_cells, is_junction);
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cut = &cut_cells->cells.items[n];
    const Surface *surface = cut_cell_surface(cut_cells->config, cut);
    if (boundary_has_given_flow(surface->boundary))
      TRY(add_piece(inlets, cut_cells, n, arena, error));
    if (cut->is_main_opening && boundary_is_outlet(surface->boundary)) outlet = surface;
    if (cut->is_secondary) continue;
    const Junction *junction = NULL;
    if (is_junction[n]) TRY(junction_create(&junction, cut_cells, first, cut, arena, error));
    add_moving_cell(inlets, cut_cells, cut, inlets->faces.count > faces_before, outlet, junction);
    first = cut + 1;
    faces_before = inlets->faces.count;
    outlet = NULL;
  }
  return STATUS_OK;
}

Status inlets_create(InletFluxes *inlets, const Level *level, CutCells *cut_cells, Arena *arena,
                     Error *error) {
  const Case *config = cut_cells->config;
  *inlets = (InletFluxes){level, cut_cells};
  TRY_ALLOC(arena, inlets->scales, config->surfaces.count, error);
  TRY_ALLOC(arena, inlets->has_wedge, config->surfaces.count, error);
  for (int n = 0; n < config->surfaces.count; n++) inlets->scales[n] = 1;
  TRY(inflow_profiles_create(&inlets->profiles, config,
                             cut_cells_has_solids(cut_cells) ? &cut_cells->solid_set : NULL, arena,
                             error));
  for (int face = 0; face < AXES * SIDES; face++)
    if (face_has(&config->faces[face / SIDES][face % SIDES], boundary_has_given_flow))
      add_inlet_faces(inlets, cut_cells, face / SIDES, face % SIDES);
  inlets->box_count = inlets->faces.count;
  TRY(patch_profiles_create(&inlets->patch_profiles, cut_cells, arena, error));
  if (config->solids_move) TRY(add_cut_cells(inlets, cut_cells, arena, error));
  TRY(LIST_CHECK(&inlets->faces, error));
  TRY(LIST_CHECK(&inlets->cells, error));
  return point_list_finish(&inlets->mass_source, level, true, arena, error);
}

void inlets_release(InletFluxes *inlets) {
  inflow_profiles_release(&inlets->profiles);
  patch_profiles_release(&inlets->patch_profiles);
  free(inlets->faces.items);
  free(inlets->cells.items);
  point_list_release(&inlets->mass_source);
}

// Returns the cell's mass source. The closed parts of the faces carry the solid's velocity u_s, so
// the divergence theorem for the cell's solid part gives the flux out of the fluid:
//
//   flow = sum(closed u_s . S) - solid_fraction sum(u_s . S),    over the faces' area vectors S
static double evaluate_cell(MovingCell *cell, BCEvaluator *evaluator) {
  const Grid *grid = &evaluator->config->grid;
  double through_closed = 0, through_all = 0, speed = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    if (axis_is_flat(&grid->axis[axis])) continue;
    const Index3 face = index_beside(cell->at, axis, side);
    const double area = outward(side) * grid_face_area(grid, cell->at, axis);
    const double own = evaluator_wall_velocity(evaluator, cell->surface, face.at, axis, true);
    const Surface *surface = cell->face_surfaces[axis][side];
    through_all += area * own;
    through_closed += area * cell->closed[axis][side] *
                      (surface == cell->surface
                           ? own
                           : evaluator_wall_velocity(evaluator, surface, face.at, axis, true));
    speed = fmax(speed, fabs(own));
  }
  const Junction *junction = cell->junction;
  const double source = junction ? through_closed - junction_flow(junction, NULL, evaluator)
                                 : cell->solid_fraction * through_all;
  if (junction && junction_fade(junction) < 1)
    cell->withheld = (1 - junction_fade(junction)) * junction_wall_flow(junction, NULL, evaluator);
  cell->flow = through_closed - source;
  cell->flow_scale = cell->area * speed;
  return source / grid_control_volume(grid, cell->at, NO_AXIS);
}

// Applies the shape of a developed profile, and scales the result to the inlet's flow rate. Without
// that key, it is the flow rate of the mean velocity.
static Status set_flow_rate(InletFluxes *inlets, const Surface *inlet, BCEvaluator *evaluator) {
  InletFace *first = inlets->faces.items, *end = first + inlets->faces.count;
  enum { UNSHAPED, NET, GROSS, SUMS };
  Reduction sums = {.sum_count = SUMS};
  for (InletFace *face = first; face < end; face++) {
    if (face->inlet != inlet) continue;
    reduction_add(&sums, UNSHAPED, -face->flow);
    face->flow *= face->shape;
    reduction_add(&sums, NET, -face->flow);
    reduction_add(&sums, GROSS, fabs(face->flow));
  }
  sums = level_combine(inlets->level, sums);
  const double profile = reduction_sum(&sums, NET), unshaped = reduction_sum(&sums, UNSHAPED);
  const double given =
      inlet->flow_rate ? evaluator_value(evaluator, inlet->flow_rate, (double[AXES]){0}, true) : 0;
  const double rate = !inlet->flow_rate                    ? unshaped
                      : boundary_is_inlet(inlet->boundary) ? given
                                                           : -given;
  TRY(evaluator->status);
  if (unshaped != 0 && reduction_sum(&sums, GROSS) == 0)
    return FAIL(evaluator->error, STATUS_BAD_INPUT,
                "%s: [boundary %s] %s: the opening is narrower than a cell, so the grid cannot "
                "hold its developed flow. Use more cells there",
                evaluator->config->path, inlet->name,
                boundary_is_inlet(inlet->boundary) ? "profile" : "flow_rate");
  const bool has_flow = fabs(profile) > 1e-9 * reduction_sum(&sums, GROSS);
  if (!has_flow && rate != 0 && inlet->flow_rate)
    return FAIL(evaluator->error, STATUS_BAD_INPUT, "%s: %g cannot pass, since the %s",
                formula_origin(inlet->flow_rate), given,
                boundary_is_inlet(inlet->boundary)
                    ? "inlet has no open area, or its velocity has no net flow through it"
                    : "outlet has no open area");
  inlets->scales[inlet->boundary->surface] = has_flow ? rate / profile : inlet->flow_rate ? 0 : 1;
  for (InletFace *face = first; face < end; face++)
    if (face->inlet == inlet) face->flow *= inlets->scales[inlet->boundary->surface];
  return STATUS_OK;
}

static double speed_at(const InletFluxes *inlets, const Surface *inlet, const double position[AXES],
                       double shape, BCEvaluator *evaluator) {
  double squares = inlet->flow_rate && !inlet->moves ? 1 : 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double component = evaluator_value(evaluator, inlet->velocity[axis], position, false);
    squares += component * component;
  }
  return fabs(inlets->scales[inlet->boundary->surface]) * shape * sqrt(squares);
}

double inlets_mean_speed(const InletFluxes *inlets, const InletFace *face, BCEvaluator *evaluator) {
  return speed_at(inlets, face->inlet, face->centroid, face->shape, evaluator);
}

double inlets_tangential_velocity(const InletFluxes *inlets, PatchPoint point, int component,
                                  BCEvaluator *evaluator, bool is_required) {
  const FaceProfiles *profiles = &inlets->profiles.faces[point.axis][point.side];
  const Boundary *patch = point.patch->boundary;
  const double given =
      inlets->scales[patch->surface] *
      evaluator_value(evaluator, point.patch->velocity[component], point.position, is_required);
  const bool has_eddies = inlet_has_eddies(evaluator->config, patch);
  if (given == 0 && !has_eddies) return given;
  const double shape = face_profiles_shape(profiles, patch, point.position);
  if (!has_eddies) return shape * given;
  const double rms =
      evaluator_value(evaluator, patch->turbulence_intensity, point.position, false) *
      speed_at(inlets, point.patch, point.position, shape, evaluator);
  return shape * given + rms * face_profiles_fluctuation(profiles, patch, point.position,
                                                         evaluator->time, component);
}

double inlets_velocity_on_solid(const InletFluxes *inlets, const InletPoint *point, int component,
                                BCEvaluator *evaluator) {
  const Boundary *patch = point->inlet->boundary;
  double velocity[AXES], direction[AXES] = {0, 0, 0};
  inlet_point_velocity(point, evaluator, false, velocity);
  const double given = inlets->scales[patch->surface] * point->shape * velocity[component];
  if (!inlet_has_eddies(evaluator->config, patch)) return given;
  const double rms = evaluator_value(evaluator, patch->turbulence_intensity, point->at, false) *
                     speed_at(inlets, point->inlet, point->at, point->shape, evaluator);
  direction[component] = 1;
  return given + rms * inlet_point_fluctuation(point, evaluator, direction);
}

bool inlets_are_on_box(const InletFluxes *inlets) {
  for (int64_t n = 0; n < inlets->patch_profiles.count; n++)
    if (boundary_has_given_flow(inlets->patch_profiles.items[n].patch)) return false;
  return true;
}

static int compare_with_piece(const void *cut_cell, const void *face) {
  return ORDER_OF(*(const int64_t *)cut_cell, ((const InletFace *)face)->cut_cell);
}

double inlets_flow_through(const InletFluxes *inlets, int64_t cut_cell) {
  const int64_t pieces = inlets->faces.count - inlets->box_count;
  if (pieces == 0) return 0;
  const InletFace *found = bsearch(&cut_cell, inlets->faces.items + inlets->box_count,
                                   (size_t)pieces, sizeof *found, compare_with_piece);
  return found ? found->flow : 0;
}

static double fluctuation_at(const InletFluxes *inlets, const InletFace *face,
                             const BCEvaluator *evaluator) {
  if (face->point) return inlet_point_fluctuation(face->point, evaluator, face->point->normal);
  return face_profiles_fluctuation(inlets_profiles_at(inlets, face), face->inlet->boundary,
                                   face->centroid, evaluator->time, face->axis);
}

// The eddies' net flux is taken off again in proportion to their rms, which keeps the flow rate.
static Status add_eddies(InletFluxes *inlets, const Surface *inlet, BCEvaluator *evaluator) {
  InletFace *first = inlets->faces.items, *end = first + inlets->faces.count;
  enum { NET, SCALE, SUMS };
  Reduction sums = {.sum_count = SUMS};
  for (InletFace *face = first; face < end; face++) {
    if (face->inlet != inlet) continue;
    const double rms =
        face->outward_area * inlets_mean_speed(inlets, face, evaluator) *
        evaluator_value(evaluator, inlet->boundary->turbulence_intensity, face->centroid, true);
    const double flow = rms * fluctuation_at(inlets, face, evaluator);
    face->flow += flow;
    face->flow_scale = fabs(rms);
    reduction_add(&sums, NET, flow);
    reduction_add(&sums, SCALE, face->flow_scale);
  }
  sums = level_combine(inlets->level, sums);
  const double scale = reduction_sum(&sums, SCALE);
  const double excess = scale > 0 ? reduction_sum(&sums, NET) / scale : 0;
  for (InletFace *face = first; face < end; face++)
    if (face->inlet == inlet) face->flow -= excess * face->flow_scale;
  return world_agree(inlets->level->world, evaluator->status, evaluator->error);
}

enum { IN, OUT, THROUGH_SOLIDS, WALL_FLOW_SCALE, BUDGET_SUMS };

static Reduction budget_of(const InletFluxes *inlets, int region) {
  Reduction sums = {.sum_count = BUDGET_SUMS};
  for (int64_t n = 0; n < inlets->faces.count; n++) {
    const InletFace *face = &inlets->faces.items[n];
    if (face->region == region) reduction_add(&sums, face->flow < 0 ? IN : OUT, fabs(face->flow));
  }
  for (int64_t n = 0; n < inlets->cells.count; n++) {
    if (inlets->cells.items[n].region != region) continue;
    reduction_add(&sums, THROUGH_SOLIDS, inlets->cells.items[n].flow);
    reduction_add(&sums, WALL_FLOW_SCALE, inlets->cells.items[n].flow_scale);
  }
  return level_combine(inlets->level, sums);
}

static bool has_solid_from_file(const Case *config) {
  for (int n = 0; n < config->solids.count; n++)
    if (config->solids.items[n].shape.triangles) return true;
  return false;
}

static Status report_imbalance(InletFluxes *inlets, int region, const Reduction *budget, double net,
                               const BCEvaluator *evaluator) {
  const Case *config = evaluator->config;
  const CutCells *cut_cells = inlets->cut_cells;
  Text text = {0};
  text_append(&text, "%s: the flow has no way %s: a net flow of %.6g %s the fluid", config->path,
              net < 0 ? "out" : "in", fabs(net), net < 0 ? "enters" : "leaves");
  if (cut_cells->regions.count > 1) {
    text_append(&text, " that begins at ");
    grid_append_cell(
        &config->grid,
        box_position(grid_box(&config->grid), cut_cells->regions.items[region].first.at), &text);
  }
  if (evaluator->time > 0) text_append(&text, " at time %g", evaluator->time);
  text_append(&text, " (inlets bring %.6g and %stake %.6g", reduction_sum(budget, IN),
              case_has_boundary(config, boundary_is_metered) ? "outlets " : "",
              reduction_sum(budget, OUT));
  if (config->walls_move)
    text_append(&text, "; the surfaces of solids take %.6g", reduction_sum(budget, THROUGH_SOLIDS));
  text_append(
      &text, "), and %s",
      case_has_boundary(config, boundary_is_outlet)
          ? "no outlet is open to it. Look for a solid that blocks the way"
      : case_has_boundary(config, boundary_is_metered)
          ? "every outlet has a flow_rate. Leave it out on one, or make the flows balance"
          : "there is no outlet. Add a boundary with type = outlet, or make the flows balance");
  if (case_has_boundary(config, boundary_is_outlet) && has_solid_from_file(config))
    text_append(&text, ". " STL_SCALE_HINT);
  error_describe(evaluator->error, "%s", text_string(&text));
  text_release(&text);
  inlets->has_imbalance = true;
  return STATUS_BAD_INPUT;
}

// Spreads a small imbalance over the inlets in proportion to their fluxes or, if it is too large
// for them, over the moving walls.
static Status balance_region(InletFluxes *inlets, int region, const BCEvaluator *evaluator) {
  const Case *config = evaluator->config;
  const Reduction budget = budget_of(inlets, region);
  const double in = reduction_sum(&budget, IN), out = reduction_sum(&budget, OUT);
  const double net = out - in + reduction_sum(&budget, THROUGH_SOLIDS),
               wall_scale = reduction_sum(&budget, WALL_FLOW_SCALE);
  inlets->peak_flow = fmax(inlets->peak_flow, fmax(in + out, wall_scale));
  if (net == 0) return STATUS_OK;
  if (fabs(net) <= MAX_IMBALANCE * (1 + 1e-9) * fmax(in, out)) {
    inlets->mismatch = fmax(inlets->mismatch, fabs(net) / fmax(in, out));
    for (InletFace *face = inlets->faces.items; face < inlets->faces.items + inlets->faces.count;
         face++)
      if (face->region == region) face->flow -= net * fabs(face->flow) / (in + out);
    return STATUS_OK;
  }
  const double rounding =
      1e-12 * (inlets->peak_flow + config->fluid.viscosity * grid_longest_side(&config->grid));
  if (fabs(net) > MAX_IMBALANCE * wall_scale)
    return fabs(net) <= rounding ? STATUS_OK
                                 : report_imbalance(inlets, region, &budget, net, evaluator);
  for (int64_t n = 0; n < inlets->cells.count; n++) {
    MovingCell *cell = &inlets->cells.items[n];
    const double change = cell->region == region ? net * cell->flow_scale / wall_scale : 0;
    cell->flow -= change;
    inlets->mass_source.values[n] += change / grid_control_volume(&config->grid, cell->at, NO_AXIS);
  }
  return STATUS_OK;
}

static double passing_flow(const MovingCell *cell) {
  return (cell->junction ? junction_fade(cell->junction) : 1) * cell->flow;
}

// What a wall blows into a wedge would need a pressure without bound to get out. So the wall's
// other cells that blow pass it, in proportion to their own flows. The same goes for suction.
static void relieve_wedges(InletFluxes *inlets, const Surface *wall, int region) {
  enum { WITHHELD = 0, PASSING = SIDES, SUMS = 2 * SIDES };
  Reduction sums = {.sum_count = SUMS};
  const MovingCell *first = inlets->cells.items, *end = first + inlets->cells.count;
  for (const MovingCell *cell = first; cell < end; cell++) {
    if (cell->surface != wall || cell->region != region) continue;
    reduction_add(&sums, WITHHELD + (cell->withheld > 0), cell->withheld);
    reduction_add(&sums, PASSING + (cell->flow > 0), passing_flow(cell));
  }
  sums = level_combine(inlets->level, sums);
  double ratios[SIDES];
  for (int sign = 0; sign < SIDES; sign++) {
    const double passing = reduction_sum(&sums, PASSING + sign);
    ratios[sign] = passing != 0 ? reduction_sum(&sums, WITHHELD + sign) / passing : 0;
  }
  for (const MovingCell *cell = first; cell < end; cell++) {
    if (cell->surface != wall || cell->region != region) continue;
    const double withheld = ratios[cell->withheld > 0] != 0 ? cell->withheld : 0;
    inlets->mass_source.values[cell - first] +=
        (withheld - ratios[cell->flow > 0] * passing_flow(cell)) /
        grid_control_volume(&inlets->cut_cells->config->grid, cell->at, NO_AXIS);
  }
}

static void relieve_all_wedges(InletFluxes *inlets) {
  const Case *config = inlets->cut_cells->config;
  world_max(inlets->level->world, inlets->has_wedge, config->surfaces.count);
  for (int n = 0; n < config->surfaces.count; n++)
    for (int region = 0; inlets->has_wedge[n] && region < inlets->cut_cells->regions.count;
         region++)
      relieve_wedges(inlets, &config->surfaces.items[n], region);
}

// The flow before it is shaped and scaled.
static double given_flow(const InletFace *face, BCEvaluator *evaluator) {
  if (face->point) {
    double velocity[AXES];
    inlet_point_velocity(face->point, evaluator, true, velocity);
    return face->outward_area * dot(velocity, face->point->normal);
  }
  if (face->inlet->flow_rate && !face->inlet->moves) return -fabs(face->outward_area);
  return face->outward_area *
         evaluator_value(evaluator, face->inlet->velocity[face->axis], face->centroid, true);
}

// The flow through a piece is a mass source of its cell.
static void add_pieces_to_cells(InletFluxes *inlets, BCEvaluator *evaluator) {
  for (int64_t n = inlets->box_count; n < inlets->faces.count; n++) {
    const InletFace *face = &inlets->faces.items[n];
    inlets->mass_source.values[face->moving_cell] -=
        face->flow / grid_control_volume(&evaluator->config->grid, face->at, NO_AXIS);
    for (int axis = 0; axis < AXES && face->outward_area > 0; axis++)
      evaluator_track(evaluator, axis, face->flow / face->outward_area * face->point->normal[axis]);
  }
}

Status inlets_evaluate(InletFluxes *inlets, BCEvaluator *evaluator) {
  const Case *config = evaluator->config;
  inlets->mismatch = 0;
  inlets->has_imbalance = false;
  if (!config->solids_move && !case_has_boundary(config, boundary_has_given_flow)) return STATUS_OK;
  for (InletFace *face = inlets->faces.items; face < inlets->faces.items + inlets->faces.count;
       face++)
    face->flow = given_flow(face, evaluator);
  for (int64_t n = 0; n < inlets->cells.count; n++)
    inlets->mass_source.values[n] = evaluate_cell(&inlets->cells.items[n], evaluator);
  TRY(world_agree(inlets->level->world, evaluator->status, evaluator->error));
  if (config->walls_move) relieve_all_wedges(inlets);
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *patch = &config->boundaries.items[n];
    const Surface *inlet = boundary_surface(config, patch);
    if (inlet->flow_rate || inlet_is_developed(patch)) TRY(set_flow_rate(inlets, inlet, evaluator));
    if (inlet_has_eddies(config, patch)) TRY(add_eddies(inlets, inlet, evaluator));
  }
  for (int region = 0; region < inlets->cut_cells->regions.count; region++)
    if (!inlets->cut_cells->regions.items[region].has_outlet)
      TRY(balance_region(inlets, region, evaluator));
  add_pieces_to_cells(inlets, evaluator);
  return STATUS_OK;
}
