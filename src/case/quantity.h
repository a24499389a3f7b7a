// What the formula of a [result] can use: a quantity of a surface, a part, a slice, a probe, a zone
// or the fluid, such as car.force_x or out.mean.T, or an earlier result.
#pragma once

#include "formula/formula.h"

typedef enum { OF_SURFACE, OF_PART, OF_SLICE, OF_PROBE, OF_ZONE, OF_FLUID, OF_RESULT } OwnerKind;

typedef enum {
  MEASURE_AREA,
  MEASURE_FORCE,
  MEASURE_PRESSURE_FORCE,
  MEASURE_TORQUE,
  MEASURE_FRONTAL_AREA,
  MEASURE_MEAN_PRESSURE,
  MEASURE_TOTAL_PRESSURE,
  MEASURE_FLOW_RATE,
  MEASURE_MEAN, // this and the next four are of a scalar
  MEASURE_STD,
  MEASURE_MIN,
  MEASURE_MAX,
  MEASURE_FLOW,
  MEASURE_VOLUME,
  MEASURE_MEAN_VELOCITY,
  MEASURE_MAX_SPEED,
  MEASURE_DRIVING_ACCELERATION,
  MEASURE_POROSITY, // this and the next two are of an image
  MEASURE_CONNECTED_POROSITY,
  MEASURE_PERMEABILITY,
  MEASURE_VARIABLE, // at a probe
} Measure;

typedef struct {
  OwnerKind kind;
  int owner; // an index into the case's list of that kind; see case/parts.h too
  Measure measure;
  int component;    // an axis, a scalar, or at a probe one of u, v, w, p and the scalars
  const char *name; // as it was typed
} ResultQuantity;

// A [result] section. Its formula's operands are a run of the case's quantities, which follows that
// of the result before it.
typedef struct {
  const char *name;
  Formula *value;
} ResultSettings;
