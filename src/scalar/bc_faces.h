// Where the surfaces touch the cells of one scalar, and how well the faces between those conduct.
// Nothing here is collective.
//
// At a solid that gives no value, faces conduct as far as they are open. At one that does, a cell
// whose centre is in the fluid is linked to where the lines to its neighbours' centres meet the
// surface. Both rules are exact for a linear profile, and make no new extrema.
#pragma once

#include "geometry/wall_cells.h"
#include "grid/point_list.h"
#include "kernels/scalar/types.h"

typedef enum {
  BC_OPEN,                 // fluid may pass, and nothing is given
  BC_DIRICHLET_GHOST,      // a value on a face of the box
  BC_DIRICHLET_IMMERSED,   // a value on a solid
  BC_DIRICHLET_SMALL_CELL, // the same for a sliver whose centre lies in the solid, apart from the
                           // drag
  BC_NEUMANN,
} ScalarBCKind;

typedef struct {
  ScalarBCKind kind;
  int surface;
  Formula *formula;
  double position[AXES];

  double size;         // the area of a flux, or else area / distance
  double normal[AXES]; // an area, out of the fluid, through which a solid may blow its value in
  ScalarContact contact;

  int region;
  double volume, fluid_fraction; // of the cell
  int64_t order, entry;          // as it was found, and in the PointList of its kind
} ScalarBCFace;

typedef LIST_OF(ScalarBCFace) ScalarBCFaces;

// The touches come sorted by surface. `conductance` has three fields of zeros, whose halos are
// left stale.
Status bc_faces_find(ScalarBCFaces *bc_faces, const Field conductance[AXES], int scalar,
                     const Level *level, CutCells *cut_cells, const WallCells *wall_cells,
                     Arena *arena, Error *error);

// The conductance of a wholly open face of the box.
double boundary_conductance(const Case *config, const Boundary *boundary, int scalar);
