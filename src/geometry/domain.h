// One rank's part of the case's grid, and what the solids leave of its cells.
#pragma once

#include "geometry/wall_cells.h"

// The name of the solid fraction in the output.
#define SOLID_FRACTION_FIELD "solid"

typedef struct {
  const Case *config;
  Level level;
  // These two are on the host. domain_drop_setup frees what only the set-up needs of them.
  CutCells cut_cells;
  WallCells wall_cells; // only in a case with both solids and scalars
  // These three are on the device. Only a case with solids has them, though any case that writes
  // the solid fraction has that.
  Field solid_fraction, region; // single
  const bool *has_outlet;       // for each region
} Domain;

// Cuts the solids out of the cells. Call it first, and domain_release afterwards, whatever the
// status. With `warnings` NULL it ignores the solids, which suffices to plan the memory.
// Collective, and all ranks get the same status.
Status domain_find_cut_cells(Domain *domain, const Case *config, const LevelShape *shape,
                             World *world, Text *warnings, Error *error);

// The rest are not collective.

// Takes the memory on the device.
Status domain_create(Domain *domain, World *world, Device *device, Arena *arena, Error *error);

// A copy on the device of a field of the cut cells. Without solids it is zero.
Field domain_upload(const Domain *domain, Field on_host);

void domain_drop_setup(Domain *domain);
void domain_release(Domain *domain);

INLINE bool domain_has_solids(const Domain *domain) { return domain->config->solids.count > 0; }
