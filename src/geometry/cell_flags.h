// Classifies the cells by casting rays through their centres and along their edges. This finds the
// few cells that need quadrature, and the features that are too thin for the grid.
#pragma once

#include "grid/level.h"
#include "thin/passage.h"

enum {
  CELL_SOLID = 1,   // its centre is in a solid
  CELL_CUT = 2,     // a surface passes through it
  CELL_FILLED = 4,  // it holds both sides of a plate that is not a sheet, and counts as solid
  CELL_REGULAR = 8, // no surface, and no cell beyond the flags' box, is within a stencil's reach
  CELL_THIN = 16,   // it holds a sheet, or a plate that is thinner than the cell
  CELL_FLUSH = 32,  // shifted left by the axis: a surface may lie in its low face
};

// A gap between parallel walls.
typedef struct {
  double margin; // its width over the least that can be modelled; infinite if there is none
  double width;
  double needed_cell; // a size of cell that would be enough
  int64_t cell;       // its global index
} FineSlit;

typedef struct {
  Box box;
  uint16_t *bits;
  // For each solid, 1 + the global index of the last cell with a feature that is thinner than the
  // cell, with one that no ray has hit, and with a gap that is narrower than the cell; 0 for none.
  int64_t *thin, *missed, *narrow;
  FineSlit finest_slit; // the one with the least margin
} CellFlags;

// The context of a task that visits a rank's faces that are normal to an axis.
typedef struct {
  const CellFlags *flags;
  int axis;
  double least; // aperture
} FlaggedFaces;

// Flags the rank's own cells and one layer around them. Not collective.
Status cell_flags_find(CellFlags *flags, SolidSet *solid_set, const Level *level, Arena *arena,
                       Error *error);

// Gives all ranks the finest slit of any. Collective.
void cell_flags_combine_slits(CellFlags *flags, const World *world);

// Cells outside the flags' box have no flags.
INLINE unsigned cell_flags_at(const CellFlags *flags, const int64_t at[AXES]) {
  return box_contains(flags->box, at) ? flags->bits[box_position(flags->box, at)] : 0;
}
