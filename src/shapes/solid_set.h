// All solids together, in the box: where lines pass between fluid and solid.
//
// The box's contents repeat along periodic axes, go on unchanged beyond the other faces, and along
// a flat axis are those of its middle. A scene remembers its first failure, and has no surfaces
// after it.
#pragma once

#include "case/case.h"
#include "shapes/body.h"

enum { NO_SOLID = -1 };

typedef struct {
  double at;
  double normal[AXES]; // of length 1, into the fluid
  int solid;           // whose surface it is
  bool enters;         // whether solid lies beyond it
} Crossing;

typedef struct {
  int solid; // at the start, or NO_SOLID
  LIST_OF(Crossing) crossings;
} Trace;

typedef struct {
  const Case *config;
  Body *bodies;
  Bounds box;
  double tolerance[AXES]; // a surface this near to a face lies on it
  Status status;
  Error error;

  int last_inverted; // or NO_SOLID
  int *depths;
  RayHits hits;
  Trace trace;
  Arena arena;
} SolidSet;

// Call solid_set_release afterwards, whatever the status.
Status solid_set_create(SolidSet *solid_set, const Case *config, Error *error);
void solid_set_release(SolidSet *solid_set);

Status solid_set_status(const SolidSet *solid_set, Error *error);

// The result is valid until the scene is next asked.
const Trace *solid_set_trace(SolidSet *solid_set, Ray ray);

// The solid that holds a point, or NO_SOLID.
int solid_set_solid_at(SolidSet *solid_set, const double point[AXES]);

// The plane that touches a surface.
typedef struct {
  double point[AXES], normal[AXES];
  double cells_away; // from where it was seen
  int solid;
} WallPlane;

typedef struct {
  WallPlane walls[AXES * SIDES]; // the nearest first
  int count;
} WallPlanes;

// What is first seen from a point in each of the six directions, within a few cells.
WallPlanes solid_set_walls_near(SolidSet *solid_set, const double point[AXES]);

// The one of those whose plane is nearest; false if there is none.
bool solid_set_nearest_wall(SolidSet *solid_set, const double point[AXES], WallPlane *nearest);

// The solid whose surface is nearest or, if none is near, the one that holds the point.
int solid_set_solid_near(SolidSet *solid_set, const double point[AXES]);

// From the plane, and positive in the fluid.
double wall_distance(const WallPlane *wall, const double point[AXES]);
