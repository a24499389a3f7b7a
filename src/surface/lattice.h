// A lattice of cubes over the box, and the points where the solids' surfaces cross its edges. Its
// nodes lie near the centres of the cells, where users seldom put a surface, and on the faces of
// the box. Rays are cast only when an edge is asked for. Nothing here is collective.
#pragma once

#include "shapes/solid_set.h"
#include "surface/index_map.h"
#include "surface/vectors.h"

enum { MOST_EDGE_CROSSINGS = 8 };

typedef struct {
  Vertex point, normal; // the normal points into the fluid
  int surface;          // its index in the case's surfaces
  bool enters;          // whether the edge passes from fluid into solid, in its axis's direction
  int64_t index;        // for the caller; NO_INDEX at first
} EdgeCrossing;

INLINE int crossing_surface(const SolidSet *solid_set, const Crossing *crossing) {
  const Case *config = solid_set->config;
  return (int)(patched_surface(config, crossing->solid, crossing->patch) - config->surfaces.items);
}

typedef struct {
  SolidSet *solid_set;
  int divisions; // of each cell, along each axis
  Box cubes;     // cube n lies between the nodes n and n + 1
  IndexMap nodes, edges;
  LIST_OF(EdgeCrossing) crossings;
} EdgeLattice;

EdgeLattice edge_lattice_create(SolidSet *solid_set, int divisions);
Status edge_lattice_status(const EdgeLattice *lattice, Error *error);
void edge_lattice_release(EdgeLattice *lattice);

// A number that is unique to a node and a slot, of which there are AXES.
int64_t edge_lattice_key(const EdgeLattice *lattice, const int64_t at[AXES], int slot);

Bounds edge_lattice_bounds(const EdgeLattice *lattice, const int64_t cube[AXES]);

// The cubes that overlap a cell.
Box edge_lattice_around(const EdgeLattice *lattice, const int64_t cell[AXES]);

// Returns the number of crossings on the edge from a node along an axis, and the index of the
// first. They agree with the states of the edge's ends, so they alternate around each face.
int edge_lattice_edge(EdgeLattice *lattice, const int64_t at[AXES], int axis, int64_t *first);
