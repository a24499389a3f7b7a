// What the solids make of one rank's cells, on the host. It is the same for any split.
#pragma once

#include "geometry/cell_flags.h"
#include "grid/level.h"

// A face whose momentum a solid takes part in: it is partly open, or near the surface on either
// side.
typedef struct {
  int64_t at[AXES];
  int axis, solid;
  double aperture;      // its open share
  double wall_coeff;    // as geometry/wall_coefficient.h gives it
  double covered_coeff; // the part of its links to the box's faces that ends in the solid
} CutFace;

// A cell with fluid that a solid wets.
typedef struct {
  int64_t at[AXES];
  int solid;
  bool is_secondary; // whether the cell is listed for another solid too, and counts for that one
  double area, normal[AXES]; // of the wall; the second as a vector, out of the fluid
} CutCell;

// Fluid that hangs together.
typedef struct {
  Index3 first;
  bool has_outlet;
} Region;

enum { NO_REGION = -1 };

// Without solids it has no fields and no scene, and the accessors below say that all is open.
typedef struct {
  const Case *config;
  SolidSet solid_set;
  Device host;
  Level level; // on that device, in the layout of the flow's level
  // Single, with their halos. Beyond the box, faces are closed and cells are solid.
  Field aperture[AXES], solid_fraction, region;
  LIST_OF(CutFace) faces;
  LIST_OF(CutCell) cells;
  LIST_OF(Region) regions;
  double fluid_volume; // of all ranks
  Arena arena;
} CutCells;

// Appends a line to `warnings` for each doubt. Collective, and all ranks get the same status and
// warnings. Call cut_cells_release afterwards, whatever the status.
Status cut_cells_create(CutCells *cut_cells, const Case *config, const LevelShape *shape,
                        World *world, Text *warnings, Error *error);

// The survey of a case as if it had no solids. Not collective.
Status cut_cells_open_box(CutCells *cut_cells, const Case *config, Error *error);

// Frees the fields alone.
void cut_cells_drop_fields(CutCells *cut_cells);
void cut_cells_release(CutCells *cut_cells);

INLINE bool cut_cells_has_solids(const CutCells *cut_cells) { return cut_cells->solid_set.bodies; }

// The value in one of its fields, at any stored place. A flat axis takes any index.
INLINE float *cut_cells_entry(const CutCells *cut_cells, Field field, const int64_t at[AXES]) {
  const int64_t *reach = cut_cells->level.layout.reach;
  const int64_t place[AXES] = {at[0] * reach[0], at[1] * reach[1], at[2] * reach[2]};
  return (float *)field.data + layout_index(&cut_cells->level.layout, place);
}

INLINE double cut_cells_aperture(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  return cut_cells_has_solids(cut_cells)
             ? *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at)
             : 1;
}

INLINE double cut_cells_fluid_fraction(const CutCells *cut_cells, const int64_t at[AXES]) {
  return cut_cells_has_solids(cut_cells)
             ? 1 - (double)*cut_cells_entry(cut_cells, cut_cells->solid_fraction, at)
             : 1;
}

INLINE int cut_cells_region(const CutCells *cut_cells, const int64_t at[AXES]) {
  return cut_cells_has_solids(cut_cells) ? (int)*cut_cells_entry(cut_cells, cut_cells->region, at)
                                         : 0;
}

// The boundary that a cell's low face lies on, or NULL if it is inside the box.
const Boundary *cut_cells_boundary_of(const CutCells *cut_cells, const int64_t at[AXES], int axis);

// Of a face of the box, the open share of the part that an inner face borders on; 1 if the inner
// face does not lie against it.
double cut_cells_wetted_beside(const CutCells *cut_cells, const int64_t at[AXES], int staggered,
                               int axis, int side);

// Whether all faces of a cell are closed, and whether any is less than open.
bool cut_cells_is_shut(const CutCells *cut_cells, const int64_t at[AXES]);
bool cut_cells_is_cut(const CutCells *cut_cells, const int64_t at[AXES]);

// The solid that a face or, for NO_AXIS, a cell belongs to; there must be a solid.
int cut_cells_solid_of(CutCells *cut_cells, const int64_t at[AXES], int staggered);
