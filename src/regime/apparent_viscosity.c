#include "regime/apparent_viscosity.h"

#include "case/rheology.h"
#include "regime/regime.h"

// The shear rate at the wall is sought between these bounds, to a relative error of 2e-4.
static const double SLOWEST = 1e-20, FASTEST = 1e20;
enum { BISECTIONS = 18, PROFILE_POINTS = 64 };

// The default of min_shear_rate, as a fraction of the nominal shear rate. A plug then creeps by
// about that fraction of the speed. A smaller one slows the solvers.
static const double LEAST_RATE = 1e-3;

// A force may barely overcome the yield stress, or not at all. Its flow has at least the scales of
// one whose wall stress exceeds the yield stress by this fraction.
static const double LEAST_EXCESS = 0.1;

// The user is warned if that fraction is smaller than this, or if fewer cells lie in the layer that
// shears.
static const double NO_EXCESS = 0.001, SHEARED_CELLS = 4;

// The developed flow in a pipe.
typedef struct {
  double nominal_rate; // 8 U / D
  double viscosity;    // the wall stress over that rate
} PipeFlow;

// For the stress tau(g), and the shear rate g_w at the wall (Rabinowitsch 1929; Mooney 1931):
//
//   8 U / D = 4/3 integral from 0 to g_w of (1 - (tau(g) / tau(g_w))^3) dg
static PipeFlow pipe_flow(const FluidSettings *fluid, double wall_rate) {
  const ViscosityCurve curve = rheology_curve(fluid, 1e-12 * wall_rate);
  const double wall_stress = wall_rate * curve_viscosity(&curve, wall_rate);
  double sum = 0;
  for (int n = 0; n < PROFILE_POINTS; n++) {
    const double rate = (n + 0.5) / PROFILE_POINTS * wall_rate;
    const double share = rate * curve_viscosity(&curve, rate) / wall_stress;
    sum += 1 - share * share * share;
  }
  const double nominal_rate = 4. / 3 * wall_rate * fmax(sum / PROFILE_POINTS, 1e-12);
  return (PipeFlow){nominal_rate, wall_stress / nominal_rate};
}

static bool is_between_plates(const Survey *survey) {
  int walled_axes = 0;
  for (int axis = 0; axis < AXES; axis++) walled_axes += survey->projected_walls[axis] > 0;
  return walled_axes == 1;
}

// Finds the nominal shear rate of the case's flow for a viscosity. It is 12 U / D between plates.
static Status estimate_rate(Case *config, const Survey *survey, double viscosity, double *rate,
                            Error *error) {
  Regime regime;
  config->fluid.viscosity = viscosity;
  TRY(regime_find(&regime, survey, error));
  *rate = (is_between_plates(survey) ? 12 : 8) * regime.scales.speed / regime.scales.length;
  return STATUS_OK;
}

// Bisects for the wall's rate whose viscosity gives the flow that same rate.
static Status find_wall_rate(Case *config, const Survey *survey, double *wall_rate, Error *error) {
  double low = SLOWEST, high = FASTEST;
  for (int n = 0; n < BISECTIONS; n++) {
    double middle = sqrt(low * high), estimated;
    const PipeFlow pipe = pipe_flow(&config->fluid, middle);
    TRY(estimate_rate(config, survey, pipe.viscosity, &estimated, error));
    *(estimated > pipe.nominal_rate ? &low : &high) = middle;
  }
  *wall_rate = sqrt(low * high);
  return STATUS_OK;
}

// A flow is driven by a force if a higher viscosity slows it.
static Status allow_for_yield(Case *config, const Survey *survey, double *wall_rate, Error *error) {
  const Rheology *given = &config->fluid.rheology;
  if (given->yield_stress == 0) return STATUS_OK;
  const double least =
      power(LEAST_EXCESS * given->yield_stress / given->consistency, 1 / given->flow_index);
  if (*wall_rate >= least) return STATUS_OK;
  double at_least, at_found;
  TRY(estimate_rate(config, survey, pipe_flow(&config->fluid, least).viscosity, &at_least, error));
  TRY(estimate_rate(config, survey, pipe_flow(&config->fluid, *wall_rate).viscosity, &at_found,
                    error));
  if (at_found != at_least) *wall_rate = least;
  return STATUS_OK;
}

// In a pipe, the fluid shears within (1 - yield_stress / wall stress) D / 2 of the wall. A
// channel's layer is half as thick.
static Status warn_of_thin_layer(Case *config, const Survey *survey, double wall_rate,
                                 Error *error) {
  const Rheology *law = &config->fluid.rheology;
  Regime regime;
  TRY(regime_find(&regime, survey, error));
  if (law->yield_stress == 0 || regime.estimate.kind != FLOW_DUCT) return STATUS_OK;
  const double excess = law->consistency * power(wall_rate, law->flow_index);
  const double thickness = excess / (excess + law->yield_stress) * regime.scales.length /
                           (is_between_plates(survey) ? 4 : 2);
  double thinnest = INFINITY;
  for (const GridAxis *axis = config->grid.axis; axis < config->grid.axis + AXES; axis++)
    if (axis->cells > 1) thinnest = fmin(thinnest, axis_thinnest(axis));
  if (excess < NO_EXCESS * law->yield_stress)
    text_append(&config->warnings,
                "the wall stress hardly exceeds yield_stress, if at all. The real fluid may stay "
                "at rest, while this one creeps at about min_shear_rate\n");
  else if (thickness < SHEARED_CELLS * thinnest)
    text_append(&config->warnings,
                "with this yield_stress, the fluid shears only within about %.2g of the walls. "
                "Cells there should be thinner than %.2g, or the flow rate may be far off\n",
                thickness, thickness / SHEARED_CELLS);
  return STATUS_OK;
}

Status apparent_viscosity_set(Case *config, const Survey *survey, Error *error) {
  Rheology *rheology = &config->fluid.rheology;
  double wall_rate;
  TRY(find_wall_rate(config, survey, &wall_rate, error));
  double scale_rate = wall_rate;
  TRY(allow_for_yield(config, survey, &scale_rate, error));
  const PipeFlow pipe = pipe_flow(&config->fluid, scale_rate);
  config->fluid.viscosity = pipe.viscosity;
  if (rheology->kind != RHEOLOGY_CARREAU && rheology->min_shear_rate == 0)
    rheology->min_shear_rate = LEAST_RATE * pipe.nominal_rate;
  return warn_of_thin_layer(config, survey, wall_rate, error);
}
