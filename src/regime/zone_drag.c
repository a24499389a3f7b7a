#include "regime/zone_drag.h"

#include "shapes/zone_shape.h"

enum { LINES = 64 };

// force = darcy U + inertial U^2, as a mean over a line
typedef struct {
  double darcy, inertial;
} Drag;

// A faulty shape is reported when the run is set up.
static void add_zone(const Survey *survey, const Zone *zone, int axis, Drag drags[LINES]) {
  const Case *config = survey->config;
  const GridAxis *along = &config->grid.axis[axis];
  ZoneShape shape;
  Error ignored;
  const bool is_sound = zone_shape_create(&shape, config, zone, &ignored) == STATUS_OK;
  for (int64_t n = 0; is_sound && n < min_int(survey->interior.count, LINES); n++) {
    const Ray ray = ray_through(survey->interior.items[n].at, axis, along->nodes[0],
                                along->nodes[along->cells]);
    const double share = zone_shape_chord(&shape, ray) / axis_length(along);
    drags[n].darcy += share * zone_darcy_rate(zone, config->fluid.viscosity, axis);
    drags[n].inertial += share * 0.5 * zone->inertial_resistance[axis];
  }
  zone_shape_release(&shape);
}

double zone_drag_speed(const Survey *survey, int axis, double force) {
  const Case *config = survey->config;
  if (!case_has_zone(config, zone_is_porous) || !(force > 0)) return INFINITY;
  Drag drags[LINES] = {{0}};
  for (int n = 0; n < config->zones.count; n++)
    if (zone_is_porous(&config->zones.items[n]))
      add_zone(survey, &config->zones.items[n], axis, drags);
  double fastest = 0;
  for (int64_t n = 0; n < min_int(survey->interior.count, LINES); n++) {
    const double darcy = drags[n].darcy;
    const double divisor = darcy + sqrt(darcy * darcy + 4 * drags[n].inertial * force);
    fastest = fmax(fastest, divisor > 0 ? 2 * force / divisor : INFINITY);
  }
  return fastest;
}
