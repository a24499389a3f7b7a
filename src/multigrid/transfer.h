// Moves fields between a level and the next coarser one.
//
// `staggered` is the axis on whose faces a field lives, or NO_AXIS. The first layer of the source's
// halo must be current, and the target's halo is left stale. Only the way up needs none along an
// axis that the rank has whole.
#pragma once

#include "grid/level.h"
#include "kernels/multigrid/types.h"
#include "multigrid/coarsening.h"

// The rules along one axis.
typedef enum {
  DOWN_CELLS,        // the mean over the children
  DOWN_FACES,        // the face in the same place
  DOWN_FACE_VOLUMES, // the mean over a face's control volume, and zero on walls
  UP_CELLS,          // linear, up to the value that is stored beyond an open face; else level
  UP_CELLS_NO_SLIP,  // linear, up to the value that is stored beyond a wall without slip
  UP_CELLS_WALLED,   // linear, up to the value that is stored beyond any face
  UP_FACES,          // linear
  RULES,
} Rule;

typedef struct {
  const Level *fine, *coarse;
  bool parts_families; // whether any coarse cell has its children on two ranks
  Taps taps[PRECISIONS][RULES][AXES];
} GridTransfer;

Status transfer_create(GridTransfer *transfer, const Level *fine, const Level *coarse,
                       const AxisCoarsening coarsenings[AXES], Error *error);

// These two fill level_restriction_box; follow them with level_gather. The first keeps the flux
// through each coarse face, and the second is for residuals and sources, which are per unit volume.
// Only it may take a centred field from single precision to double.
void transfer_restrict_flux(const GridTransfer *transfer, Field fine, Field coarse, int staggered);
void transfer_restrict_density(const GridTransfer *transfer, Field fine, Field coarse,
                               int staggered);

// The second, with any exchange before it and the gathering after it; and that for a centred field.
void transfer_restrict(const GridTransfer *transfer, Field fine, Field coarse, int staggered);
void transfer_restrict_cells(const GridTransfer *transfer, Field fine, Field coarse);

// The fluxes of a vector, together with what lies on and beyond the box's faces. It completes the
// coarse halos, and is collective.
void transfer_restrict_fluxes(const GridTransfer *transfer, const Field fine[AXES],
                              const Field coarse[AXES]);

// A staggered field is taken to be a velocity, which sticks to walls. `weight` is NULL, or a
// further factor for each fine point.
void transfer_prolong(const GridTransfer *transfer, Field coarse, Field fine, int staggered);
void transfer_add_correction(const GridTransfer *transfer, Field coarse, Field fine, int staggered,
                             double scale, const Field *weight);
void transfer_correct_into(const GridTransfer *transfer, Field coarse, Field fine, Field corrected);

// For a scalar: adds what is stored in the coarse cells and beyond all faces, times the weight
// unless that is NULL.
void transfer_add_scalar(const GridTransfer *transfer, Field coarse, Field fine, double scale,
                         const Field *weight);

// Fills in a small level's two transfers, which are those of transfer_restrict_cells and
// transfer_add_correction.
void transfer_plan_small(const GridTransfer *transfer, Field coarse_right, Field coarse_unknown,
                         const Field *weight, SmallLevel *fine);
