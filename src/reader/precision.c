#include "reader/precision.h"

#include <math.h>

#include "base/interval.h"

static const double MIN_TOLERANCE = 1e-6;

// Widens the range by a formula's values at time 0, on a lattice of 3 x 3 x 3 points over the box.
static void include_formula(Interval *hull, Formula *formula, const GridSettings *box) {
  const Box lattice = {{0, 0, 0}, {3, 3, 3}};
  if (!formula) return;
  FOR_EACH_CELL(at, lattice) {
    double position[AXES], value;
    for (int axis = 0; axis < AXES; axis++)
      position[axis] = box->origin[axis] + 0.5 * (double)at[axis] * box->size[axis];
    Error ignored;
    if (formula_evaluate(formula, position, 0, &value, &ignored) == STATUS_OK)
      *hull = (Interval){fmin(hull->lowest, value), fmax(hull->highest, value)};
  }
}

// The offset is the end of the scalar's range that is nearer to 0, if that at least halves the
// magnitudes. Initial values count only if a transient run starts from them, or if no boundary has
// a value.
static double scalar_offset(const Case *config, int scalar) {
  Interval hull = interval_empty();
  for (int n = 0; n < config->boundaries.count + config->solids.count; n++) {
    const ScalarConditions *given =
        n < config->boundaries.count ? &config->boundaries.items[n].scalars
                                     : &config->solids.items[n - config->boundaries.count].scalars;
    include_formula(&hull, given->values[scalar], &config->box);
    include_formula(&hull, given->ambients[scalar], &config->box);
  }
  if (isinf(hull.lowest) || (!case_is_steady(config) && !config->initial.from))
    include_formula(&hull, config->scalars.items[scalar].initial, &config->box);
  const double range = hull.highest - hull.lowest;
  if (!isfinite(range)) return 0;
  return hull.lowest > range ? hull.lowest : -hull.highest > range ? hull.highest : 0;
}

// Returns a face of the box, as a box without thickness.
static GridSettings face_of(GridSettings box, int axis, int side) {
  box.origin[axis] += side * box.size[axis];
  box.size[axis] = 0;
  return box;
}

double choose_pressure_offset(const Case *config) {
  double nearest = INFINITY;
  for (int n = 0; n < config->boundaries.count * AXES * SIDES; n++) {
    const Boundary *boundary = &config->boundaries.items[n / (AXES * SIDES)];
    const int face = n % (AXES * SIDES);
    if (!boundary_is_outlet(boundary) || !(boundary->faces[face] || boundary->on)) continue;
    const GridSettings plane =
        boundary->on ? config->box : face_of(config->box, face / SIDES, face % SIDES);
    Interval hull = interval_empty();
    include_formula(&hull, boundary->pressure, &plane);
    const double pressure = fmin(fmax(0, hull.lowest), hull.highest);
    if (fabs(pressure) < fabs(nearest)) nearest = pressure;
  }
  return isinf(nearest) ? 0 : nearest / config->fluid.density;
}

static void check_tolerances(Case *config) {
  SolverSettings *solver = &config->solver;
  if (case_is_steady(config) && solver->tolerance < MIN_TOLERANCE)
    text_append(
        &config->warnings,
        "single precision may not reach a tolerance below %g: the run will then end when only "
        "rounding is left\n",
        MIN_TOLERANCE);
  if (case_is_steady(config) || solver->divergence_tolerance >= MIN_TOLERANCE) return;
  text_append(&config->warnings,
              "single precision cannot hold divergence_tolerance = %g, so %g is used\n",
              solver->divergence_tolerance, MIN_TOLERANCE);
  solver->divergence_tolerance = MIN_TOLERANCE;
}

void adapt_to_precision(Case *config) {
  formulas_limit_to_single(config->formulas);
  for (int n = 0; n < config->scalars.count; n++)
    config->scalars.items[n].offset = scalar_offset(config, n);
  check_tolerances(config);
}
