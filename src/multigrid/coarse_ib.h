// The immersed-boundary coefficients (IBFields) on every multigrid level. A coarse level is derived
// from the next finer one, not from the shapes. It is therefore open wherever the finer level is,
// and still feels solids that it cannot resolve.
#pragma once

#include "kernels/momentum/types.h"
#include "multigrid/sheet_transfer.h"

typedef struct {
  const Hierarchy *hierarchy;
  IBFields levels[MAX_LEVELS];
  // The pressure equation's face coefficient: the aperture, corrected for thin walls and outlets.
  Field conductance[MAX_LEVELS][AXES];
  Field pressure_weights[MAX_LEVELS]; // see prolongation_weights_create
  Field sinks[MAX_LEVELS];            // of a pressure equation whose finest level has outlet cells
  const SheetTransfer *sheets; // for each level but the last, in place of those weights; or NULL
} IBHierarchy;

// Allocates the coarse levels, with a mass source if the finest has one. Not collective.
void ib_hierarchy_create(IBHierarchy *ib_levels, const Hierarchy *hierarchy,
                         const IBFields *finest);

// The weight for transfer_add_correction onto a level, or NULL if `ib_levels` is NULL.
const Field *ib_hierarchy_weight(const IBHierarchy *ib_levels, int level, int staggered);

// Fills what depends on the geometry alone: the coarse apertures, conductances and prolongation
// weights. It leaves `scratch` dirty.
void ib_hierarchy_coarsen_geometry(const IBHierarchy *ib_levels, const LinearFields *scratch);

// Fills the coarse levels at set-up: first the geometry, and then the coefficients.
void ib_hierarchy_coarsen(const IBHierarchy *ib_levels, const LinearFields *scratch);

// Derives the coarse wall coefficients and mass sources from the finest level's present ones. It
// runs on the device, and may be repeated at any time after the geometry is coarsened.
//
// All three functions are collective. Their `scratch` is single-precision fields on every level,
// which may hold anything on entry. The last two leave zeros there.
void ib_hierarchy_update_coefficients(const IBHierarchy *ib_levels, const LinearFields *scratch);
