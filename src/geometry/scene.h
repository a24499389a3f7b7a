// All solids together, in the box: where lines pass between fluid and solid.
//
// The box's contents repeat along periodic axes, go on unchanged beyond the other faces, and along
// a flat axis are those of its middle. A scene remembers its first failure, and has no surfaces
// after it.
#pragma once

#include "geometry/body.h"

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
  const Case *spec;
  Body *bodies;
  Bounds box;
  double tolerance[AXES]; // a surface this near to a face lies on it
  Status status;
  Error error;

  int last_inverted; // or NO_SOLID
  int *depths;
  Hits hits;
  Trace trace;
  Arena arena;
} Scene;

// Call scene_release afterwards, whatever the status.
Status scene_create(Scene *scene, const Case *spec, Error *error);
void scene_release(Scene *scene);

Status scene_status(const Scene *scene, Error *error);

// The result is valid until the scene is next asked.
const Trace *scene_trace(Scene *scene, Segment segment);

// The solid that holds a point, or NO_SOLID.
int scene_solid_at(Scene *scene, const double point[AXES]);

// The plane that touches a surface.
typedef struct {
  double point[AXES], normal[AXES];
  double cells_away; // from where it was seen
  int solid;
} Wall;

typedef struct {
  Wall walls[AXES * SIDES]; // the nearest first
  int count;
} Walls;

// What is first seen from a point in each of the six directions, within a few cells.
Walls scene_walls_near(Scene *scene, const double point[AXES]);

// The one of those whose plane is nearest; false if there is none.
bool scene_nearest_wall(Scene *scene, const double point[AXES], Wall *nearest);

// The solid whose surface is nearest or, if none is near, the one that holds the point.
int scene_solid_near(Scene *scene, const double point[AXES]);

// From the plane, and positive in the fluid.
double wall_distance(const Wall *wall, const double point[AXES]);
