// What each cell holds of the solids that conduct one scalar, on the host. The shares are those of
// the true shapes, so a fin that is thinner than a cell keeps its thickness. A cell has one value
// for all of its solids, which belongs to the centroid of the best conductor, its owner.
//
// Conductivities are multiples of the fluid's, and resistances are thicknesses of fluid. Nothing
// here is collective.
#pragma once

#include "geometry/cut_cells.h"

// It stands in place of a solid's number; see conduction/still_fluid.h.
enum { STILL_FLUID = -2 };

typedef struct {
  int solid;
  bool is_slanted;              // as in Fraction
  double share, centroid[AXES]; // the share is a fraction of the cell's volume
  int64_t next;                 // 1 + the index of the cell's next portion, or 0
} Portion;

typedef struct {
  CutCells *cut_cells;
  int scalar;
  Box box;         // the rank's cells, and one layer around them
  int64_t *firsts; // for each of those, as Portion.next
  LIST_OF(Portion) portions;
} Materials;

// Call materials_release afterwards, whatever the status.
Status materials_find(Materials *materials, CutCells *cut_cells, int scalar, Error *error);
void materials_release(Materials *materials);

// The rank's cells within two of a solid's bounds.
Box materials_cells_near(const Materials *materials, int solid);

// Whether a cell has enough fluid for a portion, and the addition of that as STILL_FLUID. Check the
// list of portions afterwards.
bool materials_has_fluid(const Materials *materials, const int64_t at[AXES]);
void materials_add_fluid(Materials *materials, const int64_t at[AXES]);

// Whether a cell, or one that shares a face with it, has a portion.
bool materials_are_near(const Materials *materials, const int64_t at[AXES]);

// A cell's first portion, which is its owner's, and the one after another. Both may be NULL.
const Portion *materials_owner(const Materials *materials, const int64_t at[AXES]);
const Portion *materials_next(const Materials *materials, const Portion *portion);

double materials_conductivity(const Materials *materials, int solid, int axis);

// The sum of two solids' contact resistances, or 0 unless they are two different solids.
double materials_contact(const Materials *materials, int one, int other);

// A surface that is nearer than this to a face of the cell leaves no portion between them.
double materials_skin(const Materials *materials, const int64_t at[AXES], int axis);

// What a portion covers of one face of its cell, and a point of that.
typedef struct {
  double share, point[AXES];
} FaceShare;

FaceShare materials_on_face(const Materials *materials, const Portion *portion,
                            const int64_t at[AXES], int axis, int side);

// What any solid covers of a cell's section across an axis, at a coordinate along that.
FaceShare materials_on_plane(const Materials *materials, int solid, const int64_t at[AXES],
                             int axis, double coordinate);

// Returns false unless a ray crosses the surface of what any solid owns. `enters` means that the
// ray passes from that solid into the rest.
bool materials_first_crossing(const Materials *materials, int solid, Ray ray, Crossing *crossing);

// A line along an axis through `point`, from the level of the owner's centroid to a face.
typedef struct {
  double length; // that lies in conducting solids
  double excess; // its resistance, less what it would have if those were all the owner
  int outermost; // the solid that is nearest to the face, or NO_SOLID if it meets none
  double gap;    // from that solid's surface to the face
  double cosine; // between the line and that surface's normal
} HalfLine;

HalfLine materials_half_line(const Materials *materials, const int64_t at[AXES], int axis, int side,
                             const double point[AXES]);

double materials_resistance(const Materials *materials, const Portion *owner, int axis,
                            HalfLine line);

// The conductance of a cell's low face, which must lie inside the box: the conductivity times the
// share of the face. Different solids add up in parallel across the face, and in series along it.
double materials_conductance(const Materials *materials, const int64_t at[AXES], int axis);
