// Transfers between two levels for a pressure whose face coefficient jumps by orders of magnitude,
// as it does at a porous zone. Linear interpolation would carry the zone's steep pressure into the
// free fluid. kernels/zones/jumps.h has the formulas. All but jump_transfer_create are collective.
#pragma once

#include "multigrid/transfer.h"

typedef struct {
  const GridTransfer *transfer;
  const int32_t *parents[AXES]; // on the device, as are the lengths
  const float *lengths[AXES];
  Field portions[AXES], series[AXES], shares[AXES]; // on the fine level
  Field is_active;                                  // on the coarse level
  Field fine_weights; // of both transfers: 1 in active cells, or less beside an outlet on a solid
} JumpTransfer;

Status jump_transfer_create(JumpTransfer *jumps, const GridTransfer *transfer, Arena *arena,
                            Error *error);

// Finds the cells that have a pressure. Call it once, before the functions below.
void jump_transfer_start(const JumpTransfer *jumps, const Field fine_aperture[AXES],
                         const Field coarse_aperture[AXES]);

// Finds the series coefficients and the shares. The halo of `coeff` must be current.
void jump_transfer_update(const JumpTransfer *jumps, const Field coeff[AXES]);

// Restricts a density in the cells. It overwrites `fine` and `scratch`, another fine field.
void jump_transfer_restrict(const JumpTransfer *jumps, Field fine, Field scratch, Field coarse);

// Restricts a force density on faces, weighted by the series coefficient. Follow it with
// level_gather. The halo of `fine` must be current.
void jump_transfer_restrict_force(const JumpTransfer *jumps, Field fine, Field scratch,
                                  Field coarse, int axis);

// fine += scale P coarse. The halo of `coarse` must be current.
void jump_transfer_add(const JumpTransfer *jumps, Field coarse, Field fine, double scale);
