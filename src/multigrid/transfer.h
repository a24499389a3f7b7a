// Restriction and prolongation between a level and the next coarser one. Each transfer is a tensor
// product of one-dimensional stencils.
//
// `staggered` is the axis on whose faces a field lives, or NO_AXIS. The first layer of the source's
// halo must be current, except for a prolongation along an axis that is not split among ranks. The
// target's halo is left stale, unless a function says otherwise.
#pragma once

#include "grid/level.h"
#include "kernels/multigrid/types.h"
#include "multigrid/coarsening.h"

// The one-dimensional stencils. Where a prolongation does not interpolate towards a ghost value, it
// takes a zero gradient at the boundary.
typedef enum {
  RESTRICT_CELLS,        // the volume-weighted mean of the children
  RESTRICT_FACES,        // injection from the coincident fine face
  RESTRICT_FACE_VOLUMES, // full weighting over a face's control volume; zero on walls
  PROLONG_PRESSURE,      // linear between cell centres, and towards the ghosts of open faces
  PROLONG_TANGENTIAL,    // linear between cell centres, and towards the ghosts of no-slip faces
  PROLONG_SCALAR,        // linear between cell centres, and towards the ghosts of all faces
  PROLONG_FACES,         // linear between faces
  TRANSFER_RULES,
} TransferRule;

typedef struct {
  const Level *fine, *coarse;
  bool splits_children; // whether any coarse cell has its children on two ranks
  Taps taps[PRECISIONS][TRANSFER_RULES][AXES];
} GridTransfer;

Status transfer_create(GridTransfer *transfer, const Level *fine, const Level *coarse,
                       const AxisCoarsening coarsenings[AXES], Error *error);

// These two restrictions fill only level_restriction_box, so follow them with level_gather.
// transfer_restrict_flux conserves the flux through each coarse face. transfer_restrict_density
// conserves the volume integral, as residuals and sources need, and may take a cell-centred field
// from single to double precision.
void transfer_restrict_flux(const GridTransfer *transfer, Field fine, Field coarse, int staggered);
void transfer_restrict_density(const GridTransfer *transfer, Field fine, Field coarse,
                               int staggered);

// transfer_restrict_density, with the fine halo exchange that it needs and the gather. Collective.
// transfer_restrict_cells is the short form for a cell-centred field.
void transfer_restrict(const GridTransfer *transfer, Field fine, Field coarse, int staggered);
void transfer_restrict_cells(const GridTransfer *transfer, Field fine, Field coarse);

// transfer_restrict_flux for all three components, boundary faces and ghost cells included. It
// leaves the coarse halos current. Collective.
void transfer_restrict_fluxes(const GridTransfer *transfer, const Field fine[AXES],
                              const Field coarse[AXES]);

// Prolongations of a velocity component, or of the pressure if `staggered` is NO_AXIS. `weight` is
// a factor for each fine point (see prolongation_weights_create), or NULL for 1.

// fine = P coarse
void transfer_prolong(const GridTransfer *transfer, Field coarse, Field fine, int staggered);

// fine += scale weight P coarse
void transfer_add_correction(const GridTransfer *transfer, Field coarse, Field fine, int staggered,
                             double scale, const Field *weight);

// fine += P coarse, for the pressure in the cells that sheets hide some taps from
void transfer_add_visible(const GridTransfer *transfer, Field coarse, Field fine, Field codes);

// corrected = fine + weight P coarse, for the pressure; `weight` may be NULL
void transfer_correct_into(const GridTransfer *transfer, Field coarse, Field fine, Field corrected,
                           const Field *weight);

// fine += scale weight P coarse, for a scalar. It reads the coarse ghost cells of all faces.
void transfer_add_scalar(const GridTransfer *transfer, Field coarse, Field fine, double scale,
                         const Field *weight);

// Describes transfer_restrict_cells and transfer_add_correction to the GPU's one-launch cycle.
void transfer_plan_small(const GridTransfer *transfer, Field coarse_rhs, Field coarse_solution,
                         const Field *weight, SmallLevel *fine);
