// What each cell holds of the solids that conduct one scalar, on the host. The shares are those of
// the true shapes, so a fin that is thinner than a cell keeps its thickness. A cell has one value
// for all of its solids, which belongs to the centroid of the best conductor, its owner.
//
// Conductivities are multiples of the fluid's, and resistances are thicknesses of fluid. Nothing
// here is collective.
#pragma once

#include "geometry/cut_cells.h"

typedef struct {
  int solid;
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

// A cell's first portion, which is its owner's, and the one after another. Both may be NULL.
const Portion *materials_owner(const Materials *materials, const int64_t at[AXES]);
const Portion *materials_next(const Materials *materials, const Portion *portion);

double materials_conductivity(const Materials *materials, int solid, int axis);

// The sum of two solids' contact resistances, or 0 if they are the same solid.
double materials_contact(const Materials *materials, int one, int other);

// A surface that is nearer than this to a face of the cell leaves no portion between them.
double materials_skin(const Materials *materials, const int64_t at[AXES], int axis);

// What a portion covers of one face of its cell, and a point of that.
typedef struct {
  double share, point[AXES];
} FaceShare;

FaceShare materials_on_face(const Materials *materials, const Portion *portion,
                            const int64_t at[AXES], int axis, int side);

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

// The conductance of a cell's low face, which must lie inside the box: the conductivity times the
// share of the face. Different solids add up in parallel across the face, and in series along it.
double materials_conductance(const Materials *materials, const int64_t at[AXES], int axis);
