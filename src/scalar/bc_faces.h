// Lists the boundary faces of one scalar, and sets the conductance of each cell face: the factor on
// its diffusive flux. Nothing here is collective.
//
// At a solid with a Neumann condition the conductance is the aperture, as in a cut-cell method. At
// a solid with a Dirichlet condition, a cell whose centre is in the fluid has the flux
//
//   diffusivity area (value - phi) / distance
//
// along each grid line that meets the surface before the next centre (Gibou et al. 2002). Both
// rules are exact for a linear profile, and make no new extrema.
//
// In turbulent flow every conductance starts as the aperture, and a value acts on each cell through
// the surface's area in it. turbulence/eddy_diffusion.h then renews both with the flow.
//
// A transfer coefficient, and a solid that conducts, always act through the surface's area, with a
// resistance in series.
#pragma once

#include "conduction/network.h"
#include "geometry/wall_cells.h"
#include "grid/point_list.h"
#include "kernels/scalar/types.h"

typedef enum {
  BC_OPEN,                 // zero gradient, where fluid may cross
  BC_DIRICHLET_GHOST,      // a value on a face of the box, held in a ghost cell
  BC_DIRICHLET_IMMERSED,   // a value imposed by the wall coefficient, as on a solid
  BC_DIRICHLET_SMALL_CELL, // a value on a solid, imposed on a small cell in a step of its own
  BC_NEUMANN,              // a prescribed flux
} ScalarBCKind;

typedef struct {
  ScalarBCKind kind;
  int surface;
  Formula *formula;
  double position[AXES];

  double size;            // the area for a Neumann face, and area / distance for a Dirichlet one
  double normal[AXES];    // the area vector, out of the fluid, of a solid that may blow fluid in
  const CutCell *opening; // of an inlet or an outlet on a solid, or NULL
  ScalarBoundaryFace contact;
  double turbulent_area;   // in place of `size`, for a value in turbulent flow
  double distance;         // of the cell's centre from that area, if it is a face of the box
  double resistance;       // (value - the surface's own value) / the flow through it
  const WireContact *wire; // for a value on a wire, whose `size` is that of slow flow

  int region, body;              // the second is that of a conducting solid
  double volume, fluid_fraction; // of the cell
  int64_t order, entry; // its index as it was found, and its index in the PointList of its kind
} ScalarBCFace;

typedef LIST_OF(ScalarBCFace) ScalarBCFaces;

// The faces come sorted by surface. The `order` of one at a conducting solid is the index of its
// interface. `conductance` must hold zeros, and its halos are left stale.
Status bc_faces_find(ScalarBCFaces *bc_faces, const Field conductance[AXES], int scalar,
                     const Level *level, CutCells *cut_cells, const WallCells *wall_cells,
                     const SolidNetwork *network, Arena *arena, Error *error);

// Sorts faces by their surfaces, and then by `order`.
void bc_faces_sort(ScalarBCFaces *bc_faces);

// The conductance of a wholly open face of the box.
double boundary_conductance(const Case *config, const Boundary *boundary, int scalar);
