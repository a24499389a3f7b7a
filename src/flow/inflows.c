#include "flow/inflows.h"

#include "case/stl.h"
#include "geometry/share.h"

// Flows may be out of balance by this share, which the grid's error can explain.
static const double MOST_MISMATCH = 0.01;

static void add_inlet_faces(Inflows *inflows, Survey *survey, int axis, int side) {
  const Grid *grid = &survey->spec->grid;
  const Box layer = level_boundary_faces(inflows->level, axis, side);
  FOR_EACH_CELL(at, layer) {
    const Boundary *inlet = survey_boundary_of(survey, at, axis);
    const double aperture = survey_aperture(survey, at, axis);
    if (inlet->type != BOUNDARY_INLET || aperture == 0) continue;
    InletFace face = {{at[0], at[1], at[2]},
                      axis,
                      survey_region(survey, place_beside(at, axis, -side).at),
                      inlet,
                      outward(side) * aperture * grid_face_area(grid, at, axis)};
    grid_position(grid, at, axis, face.centroid);
    if (aperture < 1) {
      const Share share = share_of(&survey->scene, at, axis, 0);
      memcpy(face.centroid, share.centroid, sizeof face.centroid);
    }
    LIST_ADD(&inflows->faces, face);
  }
}

static void add_moving_cell(Inflows *inflows, Survey *survey, const CutCell *cut) {
  MovingCell cell = {{cut->at[0], cut->at[1], cut->at[2]},
                     survey_region(survey, cut->at),
                     cut->solid,
                     .solid_share = 1 - survey_fluid_share(survey, cut->at),
                     .area = cut->area};
  bool moves = survey->spec->solids.items[cut->solid].moves;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const Place face = place_beside(cut->at, axis, side);
    cell.solids[axis][side] = moving_solid_of(survey, face.at, axis);
    cell.closed[axis][side] = 1 - survey_aperture(survey, face.at, axis);
    moves |= cell.solids[axis][side] != NO_SOLID;
  }
  if (!moves || cut->is_guest) return;
  LIST_ADD(&inflows->cells, cell);
  scatter_add(&inflows->supply, inflows->level, cell.at);
}

Status inflows_create(Inflows *inflows, const Level *level, Survey *survey, Arena *arena,
                      Error *error) {
  const Case *spec = survey->spec;
  *inflows = (Inflows){level, survey};
  TRY_TAKE(arena, inflows->scales, spec->surfaces.count, error);
  for (int n = 0; n < spec->surfaces.count; n++) inflows->scales[n] = 1;
  for (int face = 0; face < AXES * SIDES; face++)
    if (face_has(&spec->faces[face / SIDES][face % SIDES], BOUNDARY_INLET))
      add_inlet_faces(inflows, survey, face / SIDES, face % SIDES);
  for (int64_t n = 0; n < survey->cells.count && spec->solids_move; n++)
    add_moving_cell(inflows, survey, &survey->cells.items[n]);
  TRY(LIST_CHECK(&inflows->faces, error));
  TRY(LIST_CHECK(&inflows->cells, error));
  return scatter_finish(&inflows->supply, level, true, arena, error);
}

void inflows_release(Inflows *inflows) {
  free(inflows->faces.items);
  free(inflows->cells.items);
  scatter_release(&inflows->supply);
}

// The faces carry the solid's velocity in their closed parts. What that brings into the cell leaves
// through the wall, but for the part that the velocity's own divergence in the solid explains.
static double evaluate_cell(MovingCell *cell, Moment *moment) {
  const Grid *grid = &moment->spec->grid;
  double through_closed = 0, through_all = 0, speed = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    if (axis_is_flat(&grid->axis[axis])) continue;
    const Place face = place_beside(cell->at, axis, side);
    const double area = outward(side) * grid_face_area(grid, cell->at, axis);
    const double own = moment_solid_velocity(moment, cell->solid, face.at, axis, true);
    const int solid = cell->solids[axis][side];
    through_all += area * own;
    through_closed +=
        area * cell->closed[axis][side] *
        (solid == cell->solid ? own : moment_solid_velocity(moment, solid, face.at, axis, true));
    speed = fmax(speed, fabs(own));
  }
  cell->flow = through_closed - cell->solid_share * through_all;
  cell->sweep = cell->area * speed;
  return cell->solid_share * through_all / grid_control_volume(grid, cell->at, NO_AXIS);
}

static Status set_flow_rate(Inflows *inflows, const Boundary *inlet, Moment *moment) {
  InletFace *first = inflows->faces.items, *end = first + inflows->faces.count;
  Tally tally = {.sum_count = 2};
  for (const InletFace *face = first; face < end; face++) {
    if (face->inlet != inlet) continue;
    tally_add(&tally, 0, -face->flow);
    tally_add(&tally, 1, fabs(face->flow));
  }
  tally = level_combine(inflows->level, tally);
  const double profile = tally_sum(&tally, 0);
  const double rate = moment_value(moment, inlet->flow_rate, (double[AXES]){0}, true);
  TRY(moment->status);
  const bool has_flow = fabs(profile) > 1e-9 * tally_sum(&tally, 1);
  if (!has_flow && rate != 0)
    return FAIL(moment->error, STATUS_BAD_INPUT,
                "%s: %g cannot pass, since the inlet has no open area, or its velocity has no net "
                "flow through it",
                formula_origin(inlet->flow_rate), rate);
  inflows->scales[inlet->surface] = has_flow ? rate / profile : 0;
  for (InletFace *face = first; face < end; face++)
    if (face->inlet == inlet) face->flow *= inflows->scales[inlet->surface];
  return STATUS_OK;
}

enum { IN, OUT, THROUGH_SOLIDS, SWEPT, BUDGET_SUMS };

static Tally budget_of(const Inflows *inflows, int region) {
  Tally tally = {.sum_count = BUDGET_SUMS};
  for (int64_t n = 0; n < inflows->faces.count; n++) {
    const InletFace *face = &inflows->faces.items[n];
    if (face->region == region) tally_add(&tally, face->flow < 0 ? IN : OUT, fabs(face->flow));
  }
  for (int64_t n = 0; n < inflows->cells.count; n++) {
    if (inflows->cells.items[n].region != region) continue;
    tally_add(&tally, THROUGH_SOLIDS, inflows->cells.items[n].flow);
    tally_add(&tally, SWEPT, inflows->cells.items[n].sweep);
  }
  return level_combine(inflows->level, tally);
}

static bool has_solid_from_file(const Case *spec) {
  for (int n = 0; n < spec->solids.count; n++)
    if (spec->solids.items[n].file) return true;
  return false;
}

static Status refuse(Inflows *inflows, int region, const Tally *budget, double net,
                     const Moment *moment) {
  const Case *spec = moment->spec;
  const Survey *survey = inflows->survey;
  Text text = {0};
  text_append(&text, "%s: the flow has no way %s: a net flow of %.6g %s the fluid", spec->path,
              net < 0 ? "out" : "in", fabs(net), net < 0 ? "enters" : "leaves");
  if (survey->regions.count > 1) {
    text_append(&text, " that begins at ");
    grid_append_cell(&spec->grid,
                     box_position(grid_box(&spec->grid), survey->regions.items[region].first.at),
                     &text);
  }
  if (moment->time > 0) text_append(&text, " at time %g", moment->time);
  text_append(&text, " (inlets bring %.6g and take %.6g", tally_sum(budget, IN),
              tally_sum(budget, OUT));
  if (spec->solids_move)
    text_append(&text, "; the surfaces of solids take %.6g", tally_sum(budget, THROUGH_SOLIDS));
  text_append(
      &text, "), and %s",
      case_has_boundary(spec, BOUNDARY_OUTLET)
          ? "no outlet is open to it. Look for a solid that blocks the way"
          : "there is no outlet. Add a boundary with type = outlet, or make the flows balance");
  if (case_has_boundary(spec, BOUNDARY_OUTLET) && has_solid_from_file(spec))
    text_append(&text, ". " STL_SCALE_HINT);
  error_describe(moment->error, "%s", text_string(&text));
  text_release(&text);
  inflows->is_refused = true;
  return STATUS_BAD_INPUT;
}

// The inlets make up the difference if it is small for them, or else the solids.
static Status balance(Inflows *inflows, int region, const Moment *moment) {
  const Case *spec = moment->spec;
  const Tally budget = budget_of(inflows, region);
  const double in = tally_sum(&budget, IN), out = tally_sum(&budget, OUT);
  const double net = out - in + tally_sum(&budget, THROUGH_SOLIDS),
               swept = tally_sum(&budget, SWEPT);
  inflows->most_flow = fmax(inflows->most_flow, fmax(in + out, swept));
  if (net == 0) return STATUS_OK;
  if (fabs(net) <= MOST_MISMATCH * (1 + 1e-9) * fmax(in, out)) {
    inflows->mismatch = fmax(inflows->mismatch, fabs(net) / fmax(in, out));
    for (InletFace *face = inflows->faces.items; face < inflows->faces.items + inflows->faces.count;
         face++)
      if (face->region == region) face->flow -= net * fabs(face->flow) / (in + out);
    return STATUS_OK;
  }
  const double rounding =
      1e-12 * (inflows->most_flow + spec->fluid.viscosity * grid_longest_side(&spec->grid));
  if (fabs(net) > MOST_MISMATCH * swept)
    return fabs(net) <= rounding ? STATUS_OK : refuse(inflows, region, &budget, net, moment);
  for (int64_t n = 0; n < inflows->cells.count; n++) {
    MovingCell *cell = &inflows->cells.items[n];
    const double change = cell->region == region ? net * cell->sweep / swept : 0;
    cell->flow -= change;
    inflows->supply.values[n] += change / grid_control_volume(&spec->grid, cell->at, NO_AXIS);
  }
  return STATUS_OK;
}

Status inflows_evaluate(Inflows *inflows, Moment *moment) {
  const Case *spec = moment->spec;
  inflows->mismatch = 0;
  inflows->is_refused = false;
  if (!spec->solids_move && !case_has_boundary(spec, BOUNDARY_INLET)) return STATUS_OK;
  for (InletFace *face = inflows->faces.items; face < inflows->faces.items + inflows->faces.count;
       face++)
    face->flow = !face->inlet->flow_rate || !formulas_are_zero(face->inlet->velocity)
                     ? face->outward_area * moment_value(moment, face->inlet->velocity[face->axis],
                                                         face->centroid, true)
                     : -fabs(face->outward_area);
  for (int64_t n = 0; n < inflows->cells.count; n++)
    inflows->supply.values[n] = evaluate_cell(&inflows->cells.items[n], moment);
  TRY(world_agree(inflows->level->world, moment->status, moment->error));
  for (int n = 0; n < spec->boundaries.count; n++)
    if (spec->boundaries.items[n].flow_rate)
      TRY(set_flow_rate(inflows, &spec->boundaries.items[n], moment));
  for (int region = 0; region < inflows->survey->regions.count; region++)
    if (!inflows->survey->regions.items[region].has_outlet) TRY(balance(inflows, region, moment));
  return STATUS_OK;
}
