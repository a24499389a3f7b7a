// A [zone] section: a part of the fluid that resists, drives, heats or turns.
#pragma once

#include "case/surfaces.h"

typedef struct {
  Solid region; // only its name, its shape, `invert` and `wrap` are used
  double permeability[AXES], inertial_resistance[AXES]; // 0 if they are not given
  const char *fan_curve;
  double direction[AXES]; // a unit vector, in a loaded case
  double rotation[AXES], pivot[AXES];
  Formula **powers; // for each [scalar], or NULL where not given

  const Table *fan; // or NULL
} Zone;

INLINE bool vector_is_zero(const double vector[AXES]) {
  return vector[0] == 0 && vector[1] == 0 && vector[2] == 0;
}

// A question about a zone. The next functions are of this type.
typedef bool ZoneTest(const Zone *zone);

static inline bool zone_is_porous(const Zone *zone) {
  return !vector_is_zero(zone->permeability) || !vector_is_zero(zone->inertial_resistance);
}

static inline bool zone_is_fan(const Zone *zone) { return zone->fan; }
static inline bool zone_turns(const Zone *zone) { return !vector_is_zero(zone->rotation); }
static inline bool zone_has_force(const Zone *zone) { return zone_is_porous(zone) || zone->fan; }

static inline bool zone_acts_on_flow(const Zone *zone) {
  return zone_has_force(zone) || zone_turns(zone);
}

// Whether its force is other than proportional to the velocity.
static inline bool zone_is_nonlinear(const Zone *zone) {
  return zone->fan || !vector_is_zero(zone->inertial_resistance);
}

// Darcy's drag per unit of mass and of velocity, nu / permeability.
INLINE double zone_darcy_rate(const Zone *zone, double viscosity, int axis) {
  return zone->permeability[axis] > 0 ? viscosity / zone->permeability[axis] : 0;
}

// One component of rotation x (point - pivot).
INLINE double zone_frame_velocity(const Zone *zone, const double point[AXES], int axis) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  return zone->rotation[next] * (point[last] - zone->pivot[last]) -
         zone->rotation[last] * (point[next] - zone->pivot[next]);
}
