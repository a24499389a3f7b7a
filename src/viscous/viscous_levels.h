// The coefficients of the cut-cell form of momentum on every multigrid level. A coarse level gets
// the restricted viscosity and wall drag of the next finer one, and keeps them for a cycle.
#pragma once

#include "kernels/viscous/types.h"
#include "multigrid/coarse_ib.h"

// Allocates fields of zeros. Not collective.
Viscosities viscosities_create(const Level *level);

// Renews the faces' viscosities and their halo, from the centres' and one layer of their halo.
// Collective.
void viscosities_update_faces(const Viscosities *viscosities, const Level *level,
                              const IBFields *ib, double molecular);

typedef struct {
  const IBHierarchy *ib_levels;
  int count;
  double molecular;
  Viscosities levels[MAX_LEVELS];
  Field thinnest[MAX_LEVELS]; // on a coarse level, the mean of its children's least width squared
  // Only a RANS flow has these, to damp its corrections behind edges and across thin walls.
  Field strain_rate; // the finest level's
  double speed;
  const LinearFields *scratch;
} ViscousLevels;

// Allocates the first `count` levels but the finest. Not collective.
void viscous_levels_create(ViscousLevels *viscous, const IBHierarchy *ib_levels, int count,
                           const Viscosities *finest, double molecular);

// The last two are collective. `scratch` is single-precision fields on every level.
void viscous_levels_start(const ViscousLevels *viscous, const LinearFields *scratch);

// Derives the coarse levels' viscosities and wall coefficients from the finest's.
void viscous_levels_update(const ViscousLevels *viscous);
