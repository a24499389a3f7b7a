#include "regime/natural_convection.h"

#include "base/roots.h"

enum { INITIAL_POINTS = 256 };

// Fluid that a surface or the initial state provides, with its upward acceleration.
typedef struct {
  double height, buoyancy;
  const Part *part; // NULL for fluid that fills the box
} Parcel;

// What one scalar does.
typedef struct {
  const Survey *survey;
  int scalar;
  double time;
  double up[AXES], lift; // the upward acceleration of a unit of the scalar
  double height;         // of the box
  LIST_OF(Parcel) parcels;
} Convecting;

static const ScalarConditions *conditions_of(const Part *part) {
  return surface_scalars(part->surface);
}

// A wall with a transfer coefficient comes at most to its ambient value.
static Formula *value_of(const Convecting *own, const Part *part) {
  const ScalarConditions *given = conditions_of(part);
  return given->transfers[own->scalar] > 0 ? given->ambients[own->scalar]
                                           : given->values[own->scalar];
}

static void add_parcels(Convecting *own, Formula *value, const SamplePoints *points, int64_t count,
                        const Part *part) {
  for (const SamplePoint *point = points->items; count-- > 0; point++) {
    const double buoyancy = own->lift * sample_value(value, point->at, own->time);
    LIST_ADD(&own->parcels, (Parcel){dot(own->up, point->at), buoyancy, part});
  }
}

static int by_height(const void *one, const void *other) {
  const Parcel *a = one, *b = other;
  if (a->height != b->height) return ORDER_OF(a->height, b->height);
  if (a->buoyancy != b->buoyancy) return ORDER_OF(b->buoyancy, a->buoyancy);
  return ORDER_OF((uintptr_t)a->part, (uintptr_t)b->part);
}

static bool is_level(const Convecting *own, const Part *part) {
  return part && part->axis != NO_AXIS && fabs(own->up[part->axis]) > 0.9;
}

// Whether a wall with a given value is neither a floor nor a ceiling.
static bool has_heated_side(const Convecting *own) {
  FOR_EACH_PART(part, own->survey) {
    const Formula *value = value_of(own, part);
    if (value && surface_is_wall(part->surface) && !is_level(own, part) &&
        !formula_varies_in_space(value))
      return true;
  }
  return false;
}

// Uniform fluid from an opening passes a heated side at every height, as in a chimney. Between an
// outlet in the floor and one in the ceiling, the ambient fluid has the reference value by default.
static void add_ambient(Convecting *own, const Part *part) {
  const Case *config = own->survey->config;
  const Boundary *patch = part->surface->boundary;
  Formula *given = conditions_of(part)->values[own->scalar];
  if (!boundary_is_permeable(patch) || part->area == 0) return;
  const bool is_flue = is_level(own, part) && boundary_is_outlet(patch) &&
                       face_has(&config->faces[part->axis][1 - part->side], boundary_is_outlet);
  if (given ? formula_varies_in_space(given) : !is_flue) return;
  const double value = given ? sample_mean(given, &part->points, own->time)
                             : config->scalars.items[own->scalar].reference;
  LIST_ADD(&own->parcels, (Parcel){-INFINITY, own->lift * value, NULL});
  LIST_ADD(&own->parcels, (Parcel){INFINITY, own->lift * value, NULL});
}

static void list_parcels(Convecting *own) {
  const Survey *survey = own->survey;
  const bool has_side = has_heated_side(own);
  FOR_EACH_PART(part, survey) {
    Formula *value = value_of(own, part);
    if (has_side) add_ambient(own, part);
    if (value) add_parcels(own, value, &part->points, part->points.count, part);
  }
  if (!case_is_steady(survey->config) && own->time == 0)
    add_parcels(own, survey->config->scalars.items[own->scalar].initial, &survey->interior,
                min_int(survey->interior.count, INITIAL_POINTS), NULL);
  LIST_SORT(&own->parcels, by_height);
}

// The greatest excess of buoyancy of any fluid over fluid at its own height or above. A stable
// stratification has none.
typedef struct {
  double excess;
  const Part *light, *heavy;
} Instability;

static Instability find_instability(const Convecting *own) {
  Instability found = {0};
  const Parcel *lightest = own->parcels.items;
  for (int64_t n = 0; n < own->parcels.count; n++) {
    const Parcel *parcel = &own->parcels.items[n];
    if (parcel->buoyancy > lightest->buoyancy) lightest = parcel;
    if (lightest->buoyancy - parcel->buoyancy > found.excess)
      found = (Instability){lightest->buoyancy - parcel->buoyancy, lightest->part, parcel->part};
  }
  return found;
}

// A flux B of buoyancy drives the speed (B H / A)^(1/3) (Deardorff 1970). A is the area of its
// source or, for a smaller source, that of a cell as wide as the box is high. Viscosity limits the
// speed to that at which it dissipates the work: nu (U / (W / pi))^2 = B / A, for the width W.
static Estimate estimate_plume(const Convecting *own, double flux, double area) {
  const Case *config = own->survey->config;
  double cell = own->height * own->height;
  for (int axis = 0; axis < AXES; axis++)
    if (config->grid.axis[axis].cells == 1)
      cell = own->height * axis_length(&config->grid.axis[axis]);
  const double work = flux / fmax(area, cell);
  if (!(work > 0 && isfinite(work * own->height))) return (Estimate){0};
  const double viscous = survey_width(own->survey) / M_PI * sqrt(work / config->fluid.viscosity);
  return estimate_of(FLOW_PLUME, fmin(cube_root(work * own->height), viscous), own->height, NULL);
}

// An excess b of buoyancy gives the speed of free fall, sqrt(b L), over the size L of its source,
// or in a slot of width W at most b W^2 / (72 sqrt(3) nu) (Batchelor 1954). A small source also
// feeds a plume, with Nu = Ra^(1/4) / 2.
static Estimate estimate_values(const Convecting *own) {
  const Case *config = own->survey->config;
  const Instability found = find_instability(own);
  const Part *source = found.light;
  if (!source || (found.heavy && part_size(found.heavy) < part_size(source))) source = found.heavy;
  const double size = source ? fmin(part_size(source), own->height) : own->height;
  const double width = survey_width(own->survey), viscosity = config->fluid.viscosity;
  const double viscous = found.excess * width * width / (72 * sqrt(3) * viscosity);
  const bool is_layer = is_level(own, found.light) && is_level(own, found.heavy);
  const Estimate falling = estimate_of(is_layer ? FLOW_HEATED_LAYER : FLOW_BUOYANT,
                                       fmin(sqrt(found.excess * size), viscous), size, NULL);
  if (!source || !surface_is_wall(source->surface) || size > 0.5 * own->height) return falling;
  const double diffusivity = config->scalars.items[own->scalar].diffusivity;
  const double rayleigh = found.excess * size * size * size / (viscosity * diffusivity);
  const double flux = 0.5 * sqrt(sqrt(rayleigh)) * diffusivity * found.excess / size;
  return estimate_stronger(falling, estimate_plume(own, flux * source->area, source->area));
}

// Heat that enters at a ceiling, or cold at a floor, only stratifies the fluid.
static Estimate estimate_fluxes(const Convecting *own) {
  const Survey *survey = own->survey;
  Formula *source = survey->config->scalars.items[own->scalar].source;
  double total =
      fabs(own->lift * sample_mean(source, &survey->interior, own->time)) * survey->volume;
  for (int n = 0; n < survey->config->zones.count; n++) {
    Formula *power = case_zone_power(survey->config, n, own->scalar);
    if (power)
      total += fabs(own->lift * sample_value(power, (double[AXES]){0}, own->time)) /
               case_capacity(survey->config, own->scalar);
  }
  double area = total > 0 ? survey->volume / own->height : 0;
  FOR_EACH_PART(part, survey) {
    Formula *given = conditions_of(part)->fluxes[own->scalar];
    Formula *power = part->surface->boundary ? NULL : conditions_of(part)->powers[own->scalar];
    if (power) total += fabs(own->lift * sample_value(power, (double[AXES]){0}, own->time));
    if (power) area += part->area;
    const double flux = given ? own->lift * sample_mean(given, &part->points, own->time) : 0;
    if (flux == 0 || (is_level(own, part) && flux * outward(part->side) * own->up[part->axis] > 0))
      continue;
    total += fabs(flux) * part->area;
    area += part->area;
  }
  return estimate_plume(own, total / case_capacity(survey->config, own->scalar), area);
}

Status estimate_natural_convection(const Survey *survey, double time, Estimate *estimate,
                                   Error *error) {
  const Case *config = survey->config;
  const double gravity = sqrt(dot(config->fluid.gravity, config->fluid.gravity));
  *estimate = (Estimate){0};
  for (int n = 0; n < config->scalars.count; n++) {
    Convecting own = {survey, n, time, .lift = gravity * config->scalars.items[n].expansion};
    if (own.lift == 0 || !isfinite(own.lift)) continue;
    for (int axis = 0; axis < AXES; axis++) {
      own.up[axis] = -config->fluid.gravity[axis] / gravity;
      own.height += fabs(own.up[axis]) * axis_length(&config->grid.axis[axis]);
    }
    list_parcels(&own);
    *estimate = estimate_stronger(*estimate, estimate_values(&own));
    *estimate = estimate_stronger(*estimate, estimate_fluxes(&own));
    free(own.parcels.items);
    TRY(LIST_CHECK(&own.parcels, error));
  }
  return STATUS_OK;
}
