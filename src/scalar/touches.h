// Where the surfaces touch the cells of one scalar, and how well the faces between those conduct.
// Nothing here is collective.
//
// At a solid that gives no value, faces conduct as far as they are open. At one that does, a cell
// whose centre is in the fluid is linked to where the lines to its neighbours' centres meet the
// surface. Both rules are exact for a linear profile, and make no new extrema.
#pragma once

#include "geometry/shore.h"
#include "grid/scatter.h"

typedef enum {
  TOUCH_PASSAGE, // fluid may pass, and nothing is given
  TOUCH_GHOST,   // a value on a face of the box
  TOUCH_LINK,    // a value on a solid
  TOUCH_SLIVER,  // the same for a sliver whose centre lies in the solid, apart from the drag
  TOUCH_FLUX,
} TouchKind;

typedef struct {
  TouchKind kind;
  int surface;
  Formula *formula;
  double position[AXES];

  double size;         // the area of a flux, or else area / distance
  double normal[AXES]; // an area, out of the fluid, through which a solid may blow its value in
  ScalarContact contact;

  int region;
  double volume, fluid_share; // of the cell
  int64_t order, entry;       // as it was found, and in the Scatter of its kind
} Touch;

typedef LIST_OF(Touch) Touches;

// The touches come sorted by surface. `conductance` has three fields of zeros, whose halos are
// left stale.
Status touches_find(Touches *touches, const Field conductance[AXES], int scalar, const Level *level,
                    Survey *survey, const Shore *shore, Arena *arena, Error *error);

// The conductance of a wholly open face of the box.
double boundary_conductance(const Boundary *boundary, int scalar);
