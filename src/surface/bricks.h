// Triangulates a surface within one brick of a lattice, by cubical marching squares (Ho et al.
// 2005). The crossings on each face of a cube are joined in pairs, and the loops that they form are
// filled. A brick needs nothing of any other, so threads can share them. Nothing is collective.
#pragma once

#include "surface/lattice.h"

typedef struct {
  Vertex point;
  int64_t key;  // the same in all cubes that share the point, or NO_INDEX if none does
  bool is_twin; // whether it is the point before it, on the other side of a sharp edge
} CubePoint;

// The corners are among its cube's points.
typedef struct {
  int16_t corners[3];
} CubeTriangle;

enum {
  FACE_CROSSINGS = 4 * MOST_EDGE_CROSSINGS,
  CUBE_SEGMENTS = AXES * SIDES * FACE_CROSSINGS / 2,
  MOST_CUBE_POINTS = 5 * CUBE_SEGMENTS // two ends, two sides of a bend, and a fan's middle
};

// A cube that a surface passes through, with its ranges of the brick's lists.
typedef struct {
  int first_point, points, first_triangle, triangles;
  bool leads_on[AXES * SIDES]; // whether the wanted surface crosses each face
  bool is_taken;               // for the caller; false at first
} CutCube;

// The state of a cube. That of a cut cube is CUBE_CUT plus its index.
enum { CUBE_UNWANTED, CUBE_WANTED, CUBE_CUT };

typedef struct {
  Index3 corner; // the lowest cube
  int16_t states[BRICK_CUBES][BRICK_CUBES][BRICK_CUBES];
  LIST_OF(Index3) waiting; // cubes that are wanted, and have not been visited
  LIST_OF(Index3) exits;   // cubes of other bricks that the surface leads to
  LIST_OF(CutCube) cubes;
  LIST_OF(CubePoint) points;
  LIST_OF(CubeTriangle) triangles;
  bool out_of_memory;
} Brick;

// The lowest cube of a cube's brick.
INLINE Index3 brick_corner(Index3 cube) {
  for (int axis = 0; axis < AXES; axis++) cube.at[axis] -= cube.at[axis] % BRICK_CUBES;
  return cube;
}

INLINE bool brick_holds(const Brick *brick, Index3 cube) {
  bool holds = true;
  for (int axis = 0; axis < AXES; axis++)
    holds &= (uint64_t)(cube.at[axis] - brick->corner.at[axis]) < BRICK_CUBES;
  return holds;
}

INLINE int16_t *brick_state(Brick *brick, Index3 cube) {
  const int64_t *at = cube.at, *corner = brick->corner.at;
  return &brick->states[at[2] - corner[2]][at[1] - corner[1]][at[0] - corner[0]];
}

// Makes one of the brick's cubes wait, unless it has been wanted before.
void brick_want(Brick *brick, Index3 cube);

// Visits the waiting cubes, and follows the surface from them as far as the brick reaches. The
// lattice's solid set must be the thread's own.
void brick_triangulate(Brick *brick, EdgeLattice lattice, int surface);

void brick_release(Brick *brick);
