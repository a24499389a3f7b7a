// One rank's part of the computational domain: its grid and its cut-cell geometry.
#pragma once

#include "geometry/wall_cells.h"
#include "geometry/wall_distance.h"

// The name of the solid fraction in the output.
#define SOLID_FRACTION_FIELD "solid"

typedef struct {
  const Case *config;
  Level level;
  // On the host. domain_drop_setup frees the parts that only the set-up needs.
  CutCells cut_cells;
  WallCells wall_cells; // only in a case with both solids and scalars
  WallSearch walls;     // only with a variable viscosity
  // On the device, and only in a case with solids. A case that writes the solid fraction has that
  // field even without solids.
  Field solid_fraction, region; // single
  const bool *has_outlet;       // for each region
} Domain;

// Builds the cut-cell geometry. Call it first, and domain_release afterwards, whatever the status.
// With `warnings` NULL it ignores the solids, which suffices to plan the memory. Collective, and
// all ranks get the same status.
Status domain_find_cut_cells(Domain *domain, const Case *config, const LevelShape *shape,
                             World *world, Text *warnings, Error *error);

// The functions below are not collective.

// Creates the level and the geometry's fields on the device.
Status domain_create(Domain *domain, World *world, Device *device, Arena *arena, Error *error);

// Returns a device copy of a field of the cut cells, or a field of zeros if there are no solids.
Field domain_upload(const Domain *domain, Field on_host);

void domain_drop_setup(Domain *domain);
void domain_release(Domain *domain);

INLINE bool domain_has_solids(const Domain *domain) { return domain->config->solids.count > 0; }
