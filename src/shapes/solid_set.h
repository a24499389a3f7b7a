// The union of a case's solids, with inversion and periodic images, as a target for rays.
//
// The contents of the box repeat along periodic axes, and are extruded beyond the other faces.
// Along a flat axis they are those of the mid-plane. A solid set remembers its first failure, and
// has no surfaces from then on.
#pragma once

#include "case/case.h"
#include "parallel/tasks.h"
#include "shapes/body.h"
#include "shapes/wire_set.h"

enum { NO_SOLID = -1 };

// A point where a ray passes between fluid and solid.
typedef struct {
  double at;
  double normal[AXES];   // a unit vector, into the fluid
  int solid;             // whose surface it is
  int part;              // of that solid's file, or 0 if it has no parts
  const Boundary *patch; // on that solid, or NULL
  bool enters;           // whether the ray passes from fluid into solid
} Crossing;

typedef struct {
  int solid; // that holds the ray's start, or NO_SOLID
  LIST_OF(Crossing) crossings;
} Trace;

// A solid's shape, or one of its periodic images.
typedef struct {
  int solid;
  double shift[AXES];
} SolidImage;

typedef struct {
  const Case *config;
  Body *bodies;               // for each solid
  LIST_OF(SolidImage) images; // in the order of the solids
  BoundsTree tree;            // of the images
  Bounds box;
  double tolerance[AXES]; // a surface within this distance of a grid plane lies on it
  WireSet wires;          // which rays pass through
  bool has_thin_parts;    // whether rays seek them in formulas
  // While it is set, what this solid owns counts as fluid, and all else as solid.
  const Solid *isolated;
  int last_inverted; // or NO_SOLID

  // A fork shares the members above, and has its own of those below.
  Status status;
  Error error;
  int64_t failed_at;    // the `order` of the fork that has failed
  int *depths;          // for each solid, how many of its shapes hold the present point of the ray
  LIST_OF(int) holders; // the solids whose depth is above 0
  double last_sheet;    // where the ray last met a sheet
  RayHits hits;
  Trace trace, spare;
  Arena arena;
} SolidSet;

// Call solid_set_release afterwards, whatever the status.
Status solid_set_create(SolidSet *solid_set, const Case *config, Error *error);
void solid_set_release(SolidSet *solid_set);

// Speeds up the rays against formulas in and around some cells. It changes no result.
Status solid_set_map_signs(SolidSet *solid_set, Box cells, Error *error);

Status solid_set_status(const SolidSet *solid_set, Error *error);

// The size of a batch of items that each cast some rays.
enum { RAY_BATCH = 256 };

// Threads cannot query one solid set at once, so each batch of their work queries a fork of it.
// solid_set_join releases the fork. Of the forks' failures it keeps that with the lowest `order`.
SolidSet solid_set_fork(const SolidSet *solid_set);
void solid_set_join(SolidSet *solid_set, SolidSet *fork, int64_t order);

// Casts a ray. The result is valid until the next query of the solid set.
const Trace *solid_set_trace(SolidSet *solid_set, Ray ray);

// Returns the solid that holds a point, or NO_SOLID.
int solid_set_solid_at(SolidSet *solid_set, const double point[AXES]);

// The tangent plane of a wall at the point that a ray hit. The unit normal points into the fluid.
typedef struct {
  double point[AXES], normal[AXES];
  double cells_away; // the length of the ray, in cell widths
  int solid, part;
  const Boundary *patch; // on that solid, or NULL
} WallPlane;

typedef struct {
  WallPlane walls[AXES * SIDES]; // the nearest first
  int count;
} WallPlanes;

// Finds the first wall in each of the six axis directions from a point, within a few cells.
WallPlanes solid_set_walls_near(SolidSet *solid_set, const double point[AXES]);

// Finds the nearest of the planes of solid_set_walls_near. Returns false if there is none.
bool solid_set_nearest_wall(SolidSet *solid_set, const double point[AXES], WallPlane *nearest);

// Returns the solid with the nearest wall or, if no wall is near, the solid that holds the point.
int solid_set_solid_near(SolidSet *solid_set, const double point[AXES]);

// The surface that a plane belongs to.
INLINE const Surface *wall_surface(const Case *config, const WallPlane *wall) {
  return patched_surface(config, wall->solid, wall->patch);
}

// Whether a plane is that of a wall, and not of an inlet, an outlet or a slip patch.
INLINE bool wall_holds_fluid(const WallPlane *wall) {
  return !wall->patch || boundary_is_wall(wall->patch);
}

// The signed distance from the plane, which is positive in the fluid.
double wall_distance(const WallPlane *wall, const double point[AXES]);
