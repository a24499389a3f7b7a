// The cut-cell geometry of one rank's cells, on the host: the apertures (open area fractions) of
// the faces, the volume fractions of the cells, and lists of what lies at the immersed walls. None
// of it depends on the partition. geometry/cut_cells_build.h builds it.
#pragma once

#include "case/parts.h"
#include "grid/level.h"
#include "kernels/momentum/thin_types.h"
#include "shapes/solid_set.h"
#include "thin/wires.h"

// A velocity face at an immersed wall. It is cut, or its stencil reaches across the wall from
// the fluid or the solid side. Wall friction and the loads on solids both come from this list.
typedef struct {
  int64_t at[AXES];
  int axis;
  const Surface *surface; // of the nearest solid
  int part;               // of that surface, or NO_PART
  double aperture;
  double wall_coeff;    // lambda of geometry/wall_coefficient.h, in 1 / length^2
  double covered_coeff; // the Laplacian's coefficient to the box's walls, where a solid covers them
  double parted_coeff;  // the like for the links that a sheet cuts; it counts only in the loads
  double loss_coeff;    // at a sharp edge, a further force per volume is this times |u| u
  double slit_damping;  // in a slit, the rate at which friction damps the flow, over nu; else 0
  // For the cut-cell form of momentum, in which wall_coeff is the area over the wall distance:
  double area;          // of the wall, per unit of the control volume
  double to_wall[AXES]; // from the face's centre to the nearest wall
  float normal[AXES],
      to_centroid[AXES]; // that wall's, and from the centre to the open part's centroid
} WallFace;

// The wall shear force on a face's control volume, per unit of volume, of dynamic viscosity and of
// slip velocity. It plays the part of wall area / (wall distance * volume).
INLINE double wall_face_shear_coeff(const WallFace *face) {
  return face->aperture * face->wall_coeff + face->covered_coeff + face->parted_coeff;
}

// Marks a face as one of a slit, once its coefficient is known.
INLINE void wall_face_mark_slit(WallFace *face, const Case *config) {
  if (config->fluid.viscosity == 0) return;
  face->slit_damping = case_has_variable_viscosity(config) ? face->wall_coeff / face->aperture
                                                           : face->wall_coeff * face->aperture;
}

// An open face near an inlet or an outlet of a solid.
typedef struct {
  int64_t at[AXES];
  int axis;
  const Boundary *patch;
  double wall_coeff;               // to an inlet, as in WallFace
  double foot[AXES], normal[AXES]; // of the face's fluid on the patch; out of the fluid
} PatchFace;

// A connected piece of an inlet or an outlet of a solid.
typedef struct {
  int surface;
  double area, projected_area;       // the second is that along the normal
  double centre[AXES], normal[AXES]; // their means; the unit normal points out of the fluid
  double depth;                      // the largest distance from the plane that those two give
  double widths[AXES];               // the means over its cells
  Bounds bounds;                     // of those cells
} PatchOpening;

// The wall of one solid, or of one patch on it, in a cell that holds fluid.
typedef struct {
  int64_t at[AXES];
  int solid;
  bool is_secondary; // another solid's entry for this cell accounts for the cell's volume
  double area;
  double normal[AXES]; // the wall's area vector, which points out of the fluid
  int surface;
  const Wire *wire; // if it is the surface of one, and then it has no area vector
  // These are set only on a solid with patches.
  bool is_shared;       // whether this wall shares the cell with a patch that is no wall
  bool is_main_opening; // whether it stands for the cell among its inlets and outlets
  double centroid[AXES];
} CutCell;

INLINE const Surface *cut_cell_surface(const Case *config, const CutCell *cell) {
  return &config->surfaces.items[cell->surface];
}

// Returns the named part that a wire belongs to, or NO_PART.
INLINE int wire_part(const Case *config, const Wire *wire) {
  const Surface *surface = solid_surface(config, (int)wire->solid);
  return surface_part_count(surface) ? surface->solid->first_part + (int)wire->part : NO_PART;
}

// What one named part has of a CutCell's wall. The shares of a wall's pieces add up to 1.
typedef struct {
  int64_t cell, position; // its index in `cells`, and its box_position in the grid
  const Surface *surface;
  int part;
  double share, share_across[AXES]; // of the area, and of its projection along each axis
  double normal[AXES];              // as in CutCell
} PartPiece;

// A connected component of the fluid.
typedef struct {
  Index3 first; // its first cell, with x running fastest
  bool has_outlet;
} Region;

enum { NO_REGION = -1 };

// A case without solids has no fields and no solid set, and the accessors report open fluid.
typedef struct {
  const Case *config;
  SolidSet solid_set;
  Device host;
  Level level; // on the host, with the layout of the flow's level
  // Single precision, with halos. Outside the box, faces are closed and cells are solid.
  Field aperture[AXES], solid_fraction, region;
  Field outlet_cells; // only if a solid has an outlet: -1 in its cells, and else 0
  // Only in a case with sheets: the fraction of a face that they block, and the aperture that it
  // would have in addition without their margin. See geometry/sheets.h.
  Field sheet_cover[AXES], sheet_margin[AXES];
  Field sheet_cells; // likewise; 1 in the cells that a sheet passes through
  // Only with geometry/whole_cells.h:
  Field wall_coeff[AXES];      // in place of wall_faces
  const int64_t *voxels[AXES]; // the image_index of each cell along each axis
  LIST_OF(WallFace) wall_faces;
  LIST_OF(PatchFace) patch_faces;
  LIST_OF(PatchOpening) openings; // of all ranks
  LIST_OF(CutCell) cells;
  LIST_OF(PartPiece) pieces; // see geometry/part_pieces.h
  LIST_OF(PartedFace) parted_faces[AXES];
  WireContacts wire_contacts;
  bool has_sheets;          // on any rank
  bool has_renewed_drag;    // whether any rank has a wire, or a face with a `loss_coeff`
  double most_slit_damping; // of any rank's faces
  LIST_OF(Region) regions;
  double fluid_volume; // summed over all ranks
  Arena arena;
} CutCells;

// Runs tasks whose worker is a copy of the cut cells, with a fork of their solid set.
void cut_cells_run_tasks(CutCells *cut_cells, Tasks tasks);

// Runs tasks with a worker of their own. Their context is a RayContext.
typedef struct {
  CutCells *cut_cells; // a copy, with a fork of the solid set
  void *context;       // that of the tasks
} RayContext;

void cut_cells_lend_to_tasks(CutCells *cut_cells, Tasks tasks);

// Frees the fields, and keeps the lists.
void cut_cells_drop_fields(CutCells *cut_cells);
void cut_cells_release(CutCells *cut_cells);

INLINE bool cut_cells_has_solids(const CutCells *cut_cells) { return cut_cells->solid_set.bodies; }

INLINE bool cut_cells_are_whole(const CutCells *cut_cells) { return cut_cells->voxels[0]; }

// Points at a stored cell or face of one of the fields. Any index will do along a flat axis.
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

INLINE bool cut_cells_is_outlet(const CutCells *cut_cells, const int64_t at[AXES]) {
  return cut_cells->outlet_cells.data &&
         *cut_cells_entry(cut_cells, cut_cells->outlet_cells, at) < 0;
}

// Returns the patch that a cell's low face lies on, or NULL if the face is inside the box.
const Boundary *cut_cells_boundary_of(const CutCells *cut_cells, const int64_t at[AXES], int axis);

// For a face normal to `staggered` whose control volume touches the box's face (`axis`, `side`),
// returns the open fraction of the area of contact. Returns 1 if there is no contact.
double cut_cells_wetted_beside(const CutCells *cut_cells, const int64_t at[AXES], int staggered,
                               int axis, int side);

// Whether all faces of a cell are closed.
bool cut_cells_is_closed(const CutCells *cut_cells, const int64_t at[AXES]);

// Whether any face of a cell is less than fully open.
bool cut_cells_is_cut(const CutCells *cut_cells, const int64_t at[AXES]);

// Returns the solid nearest to a face or, for NO_AXIS, to a cell. The case must have a solid.
int cut_cells_solid_of(CutCells *cut_cells, const int64_t at[AXES], int staggered);

// Likewise, but it returns the surface of the solid, or of its patch there.
const Surface *cut_cells_surface_of(CutCells *cut_cells, const int64_t at[AXES], int staggered);
