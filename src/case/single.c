#include "case/single.h"

#include <math.h>

static const double LEAST_TOLERANCE = 1e-6;

typedef struct {
  double lowest, highest;
} Hull;

// At the start, on the corners of the box and half way between them.
static void include_formula(Hull *hull, Formula *formula, const GridSettings *box) {
  const Box lattice = {{0, 0, 0}, {3, 3, 3}};
  if (!formula) return;
  FOR_EACH_CELL(at, lattice) {
    double position[AXES], value;
    for (int axis = 0; axis < AXES; axis++)
      position[axis] = box->origin[axis] + 0.5 * (double)at[axis] * box->size[axis];
    Error ignored;
    if (formula_evaluate(formula, position, 0, &value, &ignored) == STATUS_OK)
      *hull = (Hull){fmin(hull->lowest, value), fmax(hull->highest, value)};
  }
}

// The end of the known values that is nearer to 0, if that at least halves their magnitude. The
// initial ones say little of a run that does not begin with them, or forgets them.
static double scalar_datum(const Case *spec, int scalar) {
  Hull hull = {INFINITY, -INFINITY};
  for (int n = 0; n < spec->boundaries.count; n++)
    include_formula(&hull, spec->boundaries.items[n].scalars.values[scalar], &spec->box);
  for (int n = 0; n < spec->solids.count; n++)
    include_formula(&hull, spec->solids.items[n].scalars.values[scalar], &spec->box);
  if (isinf(hull.lowest) || (!case_is_steady(spec) && !spec->initial.from))
    include_formula(&hull, spec->scalars.items[scalar].initial, &spec->box);
  const double range = hull.highest - hull.lowest;
  if (!isfinite(range)) return 0;
  return hull.lowest > range ? hull.lowest : -hull.highest > range ? hull.highest : 0;
}

// The box with no extent along a face's axis.
static GridSettings face_of(GridSettings box, int axis, int side) {
  box.origin[axis] += side * box.size[axis];
  box.size[axis] = 0;
  return box;
}

// The outlets' pressure that is nearest to 0, at the start.
static double pressure_datum(const Case *spec) {
  double nearest = INFINITY;
  for (int n = 0; n < spec->boundaries.count * AXES * SIDES; n++) {
    const Boundary *boundary = &spec->boundaries.items[n / (AXES * SIDES)];
    const int face = n % (AXES * SIDES);
    if (boundary->type != BOUNDARY_OUTLET || !boundary->faces[face]) continue;
    const GridSettings plane = face_of(spec->box, face / SIDES, face % SIDES);
    Hull hull = {INFINITY, -INFINITY};
    include_formula(&hull, boundary->pressure, &plane);
    const double pressure = fmin(fmax(0, hull.lowest), hull.highest);
    if (fabs(pressure) < fabs(nearest)) nearest = pressure;
  }
  return isinf(nearest) ? 0 : nearest / spec->fluid.density;
}

static void check_tolerances(Case *spec) {
  SolverSettings *solver = &spec->solver;
  if (case_is_steady(spec) && solver->tolerance < LEAST_TOLERANCE)
    text_append(
        &spec->warnings,
        "single precision may not reach a tolerance below %g: the run will then end when only "
        "rounding is left\n",
        LEAST_TOLERANCE);
  if (case_is_steady(spec) || solver->divergence_tolerance >= LEAST_TOLERANCE) return;
  text_append(&spec->warnings,
              "single precision cannot hold divergence_tolerance = %g, so %g is used\n",
              solver->divergence_tolerance, LEAST_TOLERANCE);
  solver->divergence_tolerance = LEAST_TOLERANCE;
}

void suit_single_precision(Case *spec) {
  formulas_limit_to_single(spec->formulas);
  spec->pressure_datum = pressure_datum(spec);
  for (int n = 0; n < spec->scalars.count; n++)
    spec->scalars.items[n].datum = scalar_datum(spec, n);
  check_tolerances(spec);
}
