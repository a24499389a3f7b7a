// The openings of one face of the box, each seen as the cross-section of a straight duct. An
// opening is a connected part of an inlet or an outlet that no solid covers. Its rim runs along
// solids, along other patches of the face, and along the walls of the adjoining faces. Any other
// adjoining face is a plane of symmetry.
//
// Every rank builds the same map, from rays through the centres of the cells' faces, which are the
// map's nodes. Nothing here is collective.
#pragma once

#include "shapes/solid_set.h"

enum { PLANE_AXES = 2, NO_RIM = -1, CLOSED_NODE = -1 };

// A short, straight piece of a rim, where it cuts the line from a node to its neighbour.
typedef struct {
  double at[PLANE_AXES], normal[PLANE_AXES]; // the unit normal points into the opening
  double half_length;
  double from_node;   // the distance along that line
  double cell_extent; // of the node's cell, along the normal
  double roughness;
  bool is_wall; // rather than the edge of an inlet, an outlet or a slip patch
} RimPiece;

typedef struct {
  int32_t opening; // or CLOSED_NODE
  int32_t nearest; // of the rim's pieces, or NO_RIM
  int32_t rims[PLANE_AXES][SIDES];
} MapNode;

typedef struct {
  const Boundary *patch;
  int64_t nodes;
  double area, perimeter;
  double depth;                   // the largest distance from the rim
  double roughness;               // the mean over the rim
  double mean_normal[PLANE_AXES]; // of the rim; a unit vector if that is one straight line
  bool has_wall;
} Opening;

// A zeroed map has no nodes.
typedef struct {
  const Case *config;
  int axis, side;       // of the box's face
  int axes[PLANE_AXES]; // that lie in it
  Box cells;            // the ghost cells behind it, one for each node
  MapNode *nodes;
  int64_t count;
  LIST_OF(RimPiece) rim;
  LIST_OF(Opening) openings;
} OpeningMap;

// What casts the rays, as solid_set_trace does. It is zeroed in a case without solids.
typedef struct {
  const Trace *(*trace)(void *self, Ray ray);
  void *self;
} MapTracer;

// Call opening_map_release afterwards, whatever the status.
Status opening_map_create(OpeningMap *map, const Case *config, MapTracer tracer, int axis, int side,
                          Arena *arena, Error *error);
void opening_map_release(OpeningMap *map);

// Returns the node that is joined to this one, or CLOSED_NODE at a rim or a plane of symmetry.
// `direction` counts the map's own two axes.
int64_t opening_map_neighbour(const OpeningMap *map, int64_t node, int direction, int side);

void opening_map_position(const OpeningMap *map, int64_t node, double position[AXES]);

// The width of a node's cell.
double opening_map_width(const OpeningMap *map, int64_t node, int direction);

// The part of its opening's area that a node stands for.
double opening_map_area(const OpeningMap *map, int64_t node);

// A point of an opening.
typedef struct {
  int64_t node;           // the nearest; CLOSED_NODE if the patch has none within a cell
  const Opening *opening; // NULL then
  const RimPiece *rim;    // the nearest, or NULL if there is none
  double distance;        // from the rim
} MapPoint;

MapPoint opening_map_locate(const OpeningMap *map, const Boundary *patch,
                            const double position[AXES]);
MapPoint opening_map_node(const OpeningMap *map, int64_t node);

// 4 area / perimeter, or infinity without a rim.
double opening_hydraulic_diameter(const Opening *opening);
