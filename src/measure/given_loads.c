// The kernels count the whole velocity near a solid, but only the fluid's motion relative to it
// gives a load there. The strain of the solid's own velocity adds a stress.
#include "measure/given_loads.h"

// Differences are taken over this share of a cell.
static const double SPACE_STEP = 0.5;

typedef struct {
  double value[AXES], gradient[AXES][AXES]; // of each component, along each axis
  double laplacian[AXES];
} Motion;

static Motion motion_at(Moment *moment, const Solid *solid, const int64_t at[AXES],
                        const double position[AXES]) {
  const Grid *grid = &moment->spec->grid;
  Motion motion = {.value = {0}};
  for (int component = 0; component < AXES; component++) {
    Formula *formula = solid->velocity[component];
    motion.value[component] = moment_solid_value(moment, solid, formula, position, false);
    for (int n = 0; n < AXES * SIDES && formula_varies_in_space(formula); n++) {
      const GridAxis *along = &grid->axis[n / SIDES];
      if (axis_is_flat(along)) continue;
      const double step = SPACE_STEP * axis_width(along, min_int(at[n / SIDES], along->cells - 1));
      double beside[AXES] = {position[0], position[1], position[2]};
      beside[n / SIDES] += outward(n % SIDES) * step;
      const double change =
          moment_solid_value(moment, solid, formula, beside, false) - motion.value[component];
      motion.gradient[component][n / SIDES] += outward(n % SIDES) * change / (2 * step);
      motion.laplacian[component] += change / (step * step);
    }
  }
  return motion;
}

static void add_force(Tally *tally, const double position[AXES], const double force[AXES]) {
  Terms terms;
  set_load(&terms, position, force);
  for (int n = 0; n < LOAD_PRESSURE; n++) tally_add(tally, n, terms.sums[n]);
}

static void add_face(Tally *tally, const Flow *flow, Moment *moment, const CutFace *face) {
  const Solid *solid = &flow->spec->solids.items[face->solid];
  const double viscosity = flow->spec->fluid.viscosity;
  const int axis = face->axis;
  double position[AXES], force[AXES] = {0};
  grid_position(&flow->spec->grid, face->at, axis, position);
  const Motion motion = motion_at(moment, solid, face->at, position);
  const double rate = viscosity * motion.laplacian[axis] - dot(motion.value, motion.gradient[axis]);
  force[axis] = -grid_control_volume(&flow->spec->grid, face->at, axis) *
                ((face->aperture * face->drag + face->dry_link) * viscosity * motion.value[axis] +
                 (1 - face->aperture) * rate);
  add_force(tally, position, force);
}

// -nu (grad(s) + grad(s)^T - div(s)) . normal
static void add_strain(Tally *tally, const Flow *flow, Moment *moment, const CutCell *cell) {
  double position[AXES], force[AXES] = {0};
  grid_position(&flow->spec->grid, cell->at, NO_AXIS, position);
  const Motion motion =
      motion_at(moment, &flow->spec->solids.items[cell->solid], cell->at, position);
  for (int i = 0; i < AXES; i++)
    for (int j = 0; j < AXES; j++)
      force[i] -= flow->spec->fluid.viscosity *
                  ((motion.gradient[i][j] + motion.gradient[j][i]) * cell->normal[j] -
                   motion.gradient[j][j] * cell->normal[i]);
  add_force(tally, position, force);
}

static void add_solid(Tally *tally, const Flow *flow, Moment *moment, int solid) {
  const Survey *survey = &flow->survey;
  const Inflows *inflows = &flow->conditions.inflows;
  for (int64_t n = 0; n < inflows->cells.count; n++)
    if (inflows->cells.items[n].solid == solid)
      tally_add(tally, LOAD_FLOW, inflows->cells.items[n].flow);
  if (!flow->spec->solids.items[solid].moves) return;
  for (int64_t n = 0; n < survey->faces.count; n++)
    if (survey->faces.items[n].solid == solid)
      add_face(tally, flow, moment, &survey->faces.items[n]);
  for (int64_t n = 0; n < survey->cells.count; n++)
    if (survey->cells.items[n].solid == solid)
      add_strain(tally, flow, moment, &survey->cells.items[n]);
}

// What the closed parts of its faces carry is the solid's.
static void add_outlet(Tally *tally, const Flow *flow, Moment *moment, const Boundary *outlet) {
  const Inflows *inflows = &flow->conditions.inflows;
  for (const MovingCell *cell = inflows->cells.items;
       cell < inflows->cells.items + inflows->cells.count; cell++) {
    for (int n = 0; n < AXES * SIDES; n++) {
      const int axis = n / SIDES, side = n % SIDES;
      const Place face = place_beside(cell->at, axis, side);
      if (survey_boundary_of(&flow->survey, face.at, axis) != outlet ||
          cell->closed[axis][side] == 1)
        continue;
      tally_add(tally, LOAD_FLOW,
                -outward(side) * cell->closed[axis][side] *
                    grid_face_area(&flow->spec->grid, face.at, axis) *
                    moment_solid_velocity(moment, cell->solids[axis][side], face.at, axis, false));
    }
  }
}

void given_loads_add(Tally *tally, const Flow *flow, const Surface *surface) {
  const Inflows *inflows = &flow->conditions.inflows;
  Error ignored;
  Moment moment = {flow->spec, flow->formula_time, .error = &ignored};
  if (surface->solid)
    add_solid(tally, flow, &moment, (int)(surface->solid - flow->spec->solids.items));
  else if (surface->boundary->type == BOUNDARY_OUTLET)
    add_outlet(tally, flow, &moment, surface->boundary);
  for (int64_t n = 0; n < inflows->faces.count; n++)
    if (inflows->faces.items[n].inlet == surface->boundary)
      tally_add(tally, LOAD_FLOW, inflows->faces.items[n].flow);
}
