#include "autogrid/main_stream.h"

#include "regime/parts.h"

// The sample times grow by a constant factor, so the unit of time does not matter.
static const double FIRST_TIME = 1e-6, LAST_TIME = 1e7, TIME_FACTOR = 1.55;

// A direction is rounded to so many steps, so that the last bits of a sine do not move the grid.
static const double STEPS = 16;

typedef struct {
  const Case *config;
  const double *point;
  double time;
  double direction[AXES], speed;
} Sample;

static void add_outward_normals(Sample *sample, const Boundary *boundary, double weight) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (boundary->faces[face]) sample->direction[face / SIDES] += weight * outward(face % SIDES);
}

// An inlet whose velocity is 0 at the point blows along the normal of its face, if it has one.
static void add_inlets(Sample *sample, bool are_patches) {
  for (int n = 0; n < sample->config->boundaries.count; n++) {
    const Boundary *inlet = &sample->config->boundaries.items[n];
    if (!boundary_is_inlet(inlet) || are_patches != (inlet->where || inlet->on)) continue;
    const double speed = sample_magnitude(inlet->keys.velocity, sample->point, sample->time);
    if (!inlet->keys.flow_rate) sample->speed = fmax(sample->speed, speed);
    if (!(speed > 0 && isfinite(speed))) {
      add_outward_normals(sample, inlet, -1);
      continue;
    }
    for (int axis = 0; axis < AXES; axis++)
      sample->direction[axis] +=
          sample_value(inlet->keys.velocity[axis], sample->point, sample->time) / speed;
  }
}

static void add_whole_inlets(Sample *sample) { add_inlets(sample, false); }
static void add_inlet_patches(Sample *sample) { add_inlets(sample, true); }

static void add_periodic_drive(Sample *sample) {
  const FluidSettings *fluid = &sample->config->fluid;
  for (int axis = 0; axis < AXES; axis++)
    if (sample->config->box.periodic[axis])
      sample->direction[axis] =
          fluid->bulk_velocity[axis] != 0
              ? fluid->bulk_velocity[axis]
              : sample_value(fluid->acceleration[axis], sample->point, sample->time);
}

// Fluid leaves by the outlets whose pressure is below the highest.
static void add_outlets(Sample *sample) {
  double highest = -INFINITY;
  for (int pass = 0; pass < 2; pass++) {
    for (int n = 0; n < sample->config->boundaries.count; n++) {
      const Boundary *outlet = &sample->config->boundaries.items[n];
      if (!boundary_is_outlet(outlet)) continue;
      const double pressure = sample_value(outlet->pressure, sample->point, sample->time);
      highest = fmax(highest, pressure);
      if (pass > 0) add_outward_normals(sample, outlet, highest - pressure);
    }
  }
}

// The first kind of drive that has a direction decides.
static void include_time(MainStream *stream, Sample sample) {
  static void (*const DRIVES[])(Sample *) = {add_whole_inlets, add_periodic_drive,
                                             add_inlet_patches, add_outlets};
  double length = 0;
  for (int n = 0; n < COUNT_OF(DRIVES) && !(length > 0); n++) {
    DRIVES[n](&sample);
    length = sqrt(dot(sample.direction, sample.direction));
  }
  stream->speed = fmax(stream->speed, sample.speed);
  for (int axis = 0; axis < AXES && length > 0 && isfinite(length); axis++) {
    double *towards = &stream->towards[axis][sample.direction[axis] > 0 ? SIDE_HIGH : SIDE_LOW];
    *towards = fmax(*towards, round(STEPS * fabs(sample.direction[axis]) / length) / STEPS);
  }
}

MainStream main_stream_at(const Case *config, const double point[AXES]) {
  MainStream stream = {.axis = NO_AXIS};
  double time = case_is_steady(config) ? LAST_TIME : FIRST_TIME;
  include_time(&stream, (Sample){config, point, 0});
  while (time < LAST_TIME) {
    include_time(&stream, (Sample){config, point, time});
    time *= TIME_FACTOR;
  }
  double most = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    if (!(stream.towards[n / SIDES][n % SIDES] > most)) continue;
    most = stream.towards[n / SIDES][n % SIDES];
    stream.axis = n / SIDES;
  }
  return stream;
}
