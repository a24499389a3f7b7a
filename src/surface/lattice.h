// A lattice of cubes over the box, and the points where the solids' surfaces cross its edges. Its
// nodes lie near the centres of the cells, where users seldom put a surface, and on the faces of
// the box. Rays are cast only when an edge is asked for. Nothing here is collective.
#pragma once

#include "shapes/solid_set.h"
#include "surface/index_map.h"
#include "surface/vectors.h"

enum { MOST_EDGE_CROSSINGS = 8 };

// The lattice is searched in bricks, which have this many cubes along each axis.
enum { BRICK_CUBES = 16, BRICK_NODES = (BRICK_CUBES + 1) * (BRICK_CUBES + 1) * (BRICK_CUBES + 1) };

typedef struct {
  Vertex point, normal; // the normal points into the fluid
  int surface;          // its index in the case's surfaces
  bool enters;          // whether the edge passes from fluid into solid, in its axis's direction
  int64_t key;          // its edge's key times MOST_EDGE_CROSSINGS, plus its number on that edge
} EdgeCrossing;

INLINE int crossing_surface(const SolidSet *solid_set, const Crossing *crossing) {
  const Case *config = solid_set->config;
  return (int)(patched_surface(config, crossing->solid, crossing->patch) - config->surfaces.items);
}

typedef struct {
  SolidSet *solid_set;
  int divisions; // of each cell, along each axis
  Box cubes;     // cube n lies between the nodes n and n + 1
} EdgeLattice;

EdgeLattice edge_lattice_create(SolidSet *solid_set, int divisions);

// A number that is unique to a node and a slot, of which there are AXES.
int64_t edge_lattice_key(const EdgeLattice *lattice, const int64_t at[AXES], int slot);

Bounds edge_lattice_bounds(const EdgeLattice *lattice, const int64_t cube[AXES]);

// The cubes that overlap a cell.
Box edge_lattice_around(const EdgeLattice *lattice, const int64_t cell[AXES]);

// What is known so far of the nodes and edges of one brick. It starts as zeros after `corner`, and
// the caller frees the crossings.
typedef struct {
  EdgeLattice lattice;
  Index3 corner; // the lowest node
  int solids[BRICK_NODES], edges[BRICK_NODES][AXES];
  LIST_OF(EdgeCrossing) crossings;
} BrickEdges;

INLINE int64_t brick_node(const BrickEdges *brick, const int64_t at[AXES]) {
  const int64_t *corner = brick->corner.at, side = BRICK_CUBES + 1;
  return ((at[2] - corner[2]) * side + at[1] - corner[1]) * side + at[0] - corner[0];
}

// Returns the number of crossings on the edge from a node along an axis, and the index of the
// first. They agree with the states of the edge's ends, so they alternate around each face.
int brick_edge(BrickEdges *brick, const int64_t at[AXES], int axis, int64_t *first);
