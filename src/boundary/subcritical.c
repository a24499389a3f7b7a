#include "boundary/subcritical.h"

#include "base/interval.h"

// The weight falls from 1 to 0 across each of these ranges: of the Froude number, and of the change
// of the buoyancy's moments from inlets to outlets, relative to the inlets' standard deviation.
static const Interval CRITICAL = {1.1, 1.5}, CHANGED = {0.25, 0.6};

// The weight also falls if diffusion between insulated walls exceeds both of these ranges: the
// fraction of the head that it removes in the residence time, and that head over the dynamic
// pressure.
static const Interval MIXED = {0.05, 0.1}, MIXED_HEAD = {1, 2};

static double fade_out(Interval range, double value) {
  return value < range.highest ? fmin((range.highest - value) / interval_width(range), 1) : 0;
}

static const Case *config_of(const Subcritical *subcritical) {
  return subcritical->head->openings->config;
}

static bool inlets_depend_on_time(const Case *config) {
  bool depend = false;
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *inlet = &config->boundaries.items[n];
    if (!boundary_is_inlet(inlet)) continue;
    depend |= surface_velocity_varies_in_time(boundary_surface(config, inlet));
    for (int k = 0; k < config->scalars.count; k++)
      depend |= formula_varies_in_time(inlet->scalars.values[k]);
  }
  return depend;
}

Status subcritical_create(Subcritical *subcritical, HydrostaticHead *head,
                          const InletFluxes *inlets, Arena *arena, Error *error) {
  const Case *config = head->openings->config;
  const World *world = inlets->level->world;
  *subcritical = (Subcritical){head, inlets,
                               head->has_buoyancy && case_has_boundary(config, boundary_is_inlet) &&
                                   !case_has_boundary(config, boundary_is_metered) &&
                                   inlets_are_on_box(inlets)};
  if (!subcritical->is_possible) return STATUS_OK;
  subcritical->depends_on_time = inlets_depend_on_time(config);
  TRY_ALLOC(arena, subcritical->undisturbed, 1, error);
  head->undisturbed = subcritical->undisturbed;
  TRY_ALLOC(arena, subcritical->samples, max_int(inlets->faces.count, head->openings->faces.count),
            error);
  TRY_ALLOC(arena, subcritical->buoyancies, inlets->faces.count, error);
  TRY_ALLOC(arena, subcritical->speeds, head->openings->faces.count, error);
  TRY(bin_means_create(&subcritical->total, world, 1, arena, error));
  return bin_means_create(&subcritical->undisturbed->layers, world, head->layer_count, arena,
                          error);
}

static double mean_of(const Subcritical *subcritical, int64_t samples) {
  bin_means_find(&subcritical->total, 1, subcritical->samples, samples);
  return subcritical->total.means[0];
}

// Overwrites the samples.
static MeanAndDeviation moments_of(const Subcritical *subcritical, int64_t samples) {
  const double mean = mean_of(subcritical, samples);
  for (BinSample *sample = subcritical->samples; sample < subcritical->samples + samples; sample++)
    sample->value = (sample->value - mean) * (sample->value - mean);
  return (MeanAndDeviation){mean, sqrt(mean_of(subcritical, samples))};
}

// Returns NaN unless fluid enters horizontally. The scalar's boundary condition reports a value
// that is not finite.
static double entering_buoyancy(const Subcritical *subcritical, const InletFace *face,
                                double time) {
  const Case *config = config_of(subcritical);
  double position[AXES], buoyancy = 0;
  if (!(face->flow < 0) || config->fluid.gravity[face->axis] != 0) return NAN;
  grid_position(&config->grid, face->at, face->axis, position);
  for (int n = 0; n < config->scalars.count; n++) {
    const ScalarSettings *scalar = &config->scalars.items[n];
    double value;
    Error ignored;
    if (scalar->expansion == 0) continue;
    if (formula_evaluate(face->inlet->boundary->scalars.values[n], position, time, &value,
                         &ignored) != STATUS_OK)
      return NAN;
    buoyancy += scalar->expansion * (value - scalar->reference);
  }
  return buoyancy;
}

static Index3 cell_behind(const InletFace *face) {
  return index_beside(face->at, face->axis, face->at[face->axis] > 0 ? -1 : 0);
}

typedef enum { BUOYANCY_BY_FLOW, BUOYANCY_BY_LAYER, HEIGHT, COVARIANCE, SPEED } Quantity;

static BinSample sample_of(const Subcritical *subcritical, int64_t n, Quantity quantity,
                           double mean_height) {
  const InletFace *face = &subcritical->inlets->faces.items[n];
  const double buoyancy = subcritical->buoyancies[n], area = fabs(face->outward_area);
  if (isnan(buoyancy)) return (BinSample){0};
  const Index3 cell = cell_behind(face);
  const double height = head_height_of(subcritical->head, cell.at) - mean_height;
  switch (quantity) {
  case BUOYANCY_BY_FLOW: return (BinSample){0, -face->flow, buoyancy};
  case BUOYANCY_BY_LAYER:
    return (BinSample){head_layer_of(subcritical->head, cell.at), area, buoyancy};
  case HEIGHT: return (BinSample){0, area, height};
  case COVARIANCE: return (BinSample){0, area, height * (buoyancy - subcritical->entering.mean)};
  default: return (BinSample){0, area, -face->flow / area};
  }
}

// Returns the number of samples.
static int64_t sample_inlets(const Subcritical *subcritical, Quantity quantity,
                             double mean_height) {
  for (int64_t n = 0; n < subcritical->inlets->faces.count; n++)
    subcritical->samples[n] = sample_of(subcritical, n, quantity, mean_height);
  return subcritical->inlets->faces.count;
}

static bool is_insulated(const Case *config, int scalar) {
  for (int n = 0; n < config->surfaces.count; n++) {
    const Surface *surface = &config->surfaces.items[n];
    const bool is_open = boundary_is_permeable(surface->boundary);
    if (!is_open && condition_passes(case_condition(config, scalar, n))) return false;
  }
  return true;
}

// Returns the least diffusivity of the buoyant scalars, or 0 if a wall may maintain the
// stratification.
static double mixing_diffusivity(const Case *config) {
  double least = INFINITY;
  for (int n = 0; n < config->scalars.count; n++)
    if (config->scalars.items[n].expansion != 0)
      least = fmin(least, is_insulated(config, n) ? config->scalars.items[n].diffusivity : 0);
  return least;
}

// Between insulated walls a stratification decays as exp(-pi^2 diffusivity t / H^2). Returns the
// exponent for the residence time. `spread` is the standard deviation of gravity . x on the inlets.
static double mixing_exponent(const Case *config, double spread, double flow_rate) {
  const double *g = config->fluid.gravity;
  const double depth_squared = 12 * spread * spread / (g[0] * g[0] + g[1] * g[1] + g[2] * g[2]);
  return M_PI * M_PI * mixing_diffusivity(config) * grid_volume(&config->grid) /
         (flow_rate * depth_squared);
}

// The longest internal wave has the speed c = N H / pi. For the least-squares linear profile, (N
// H)^2 is 12 times the covariance of buoyancy and height.
void subcritical_evaluate(Subcritical *subcritical, double time) {
  const InletFluxes *inlets = subcritical->inlets;
  if (!subcritical->is_possible) return;
  for (int64_t n = 0; n < inlets->faces.count; n++)
    subcritical->buoyancies[n] = entering_buoyancy(subcritical, &inlets->faces.items[n], time);
  subcritical->entering = moments_of(subcritical, sample_inlets(subcritical, BUOYANCY_BY_FLOW, 0));
  bin_means_find(&subcritical->undisturbed->layers, subcritical->head->layer_count,
                 subcritical->samples, sample_inlets(subcritical, BUOYANCY_BY_LAYER, 0));
  const MeanAndDeviation height = moments_of(subcritical, sample_inlets(subcritical, HEIGHT, 0));
  const double covariance =
      mean_of(subcritical, sample_inlets(subcritical, COVARIANCE, height.mean));
  const double speed = mean_of(subcritical, sample_inlets(subcritical, SPEED, 0));
  subcritical->fraction = 0;
  if (!(covariance > 0)) return;
  const double froude = speed * M_PI / sqrt(12 * covariance);
  const double mixed = mixing_exponent(subcritical->head->openings->config, height.deviation,
                                       speed * subcritical->total.weights[0]);
  subcritical->fraction =
      fade_out(CRITICAL, froude) *
      fmax(fade_out(MIXED, mixed), fade_out(MIXED_HEAD, mixed / (froude * froude)));
}

static MeanAndDeviation leaving_moments(const Subcritical *subcritical, const Field velocity[AXES],
                                        const Field *scalars) {
  const HydrostaticHead *head = subcritical->head;
  const Openings *openings = head->openings;
  head_read_normal(head, velocity, subcritical->speeds);
  head_read_buoyancy(head, scalars);
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n];
    const double outflow = face->area * fmax(outward(face->side) * subcritical->speeds[n], 0);
    subcritical->samples[n] = (BinSample){0, outflow, head->faces[n].buoyancy};
  }
  return moments_of(subcritical, openings->faces.count);
}

bool subcritical_update(const Subcritical *subcritical, const Field velocity[AXES],
                        const Field *scalars) {
  if (!subcritical->is_possible) return false;
  const double before = subcritical->undisturbed->fraction;
  subcritical->undisturbed->fraction = 0;
  if (subcritical->fraction == 0 || subcritical->undisturbed->is_dropped) return before != 0;
  const MeanAndDeviation in = subcritical->entering,
                         out = leaving_moments(subcritical, velocity, scalars);
  const double change =
      (fabs(out.mean - in.mean) + fabs(out.deviation - in.deviation)) / in.deviation;
  subcritical->undisturbed->fraction = subcritical->fraction * fade_out(CHANGED, change);
  return subcritical->undisturbed->fraction != before;
}

bool subcritical_drop(const Subcritical *subcritical) {
  InletStratification *undisturbed = subcritical->undisturbed;
  if (!undisturbed || undisturbed->is_dropped || undisturbed->fraction == subcritical->fraction)
    return false;
  undisturbed->is_dropped = true;
  return true;
}
