// Writes surfaces/NAME.xmf and its frames, for the solids of [output] surfaces and their patches.
// A solid's file includes its patches, but for inlets and outlets.
// The functions that can fail are collective.
#pragma once

#include "output/series.h"
#include "surface/fields.h"

typedef struct {
  const WallSampler *sampler;
  SolidSet *solid_set;
  Series *series; // for each of the case's surfaces
} SurfaceFiles;

// Removes the frames from the present step on, as series_open does. Call surface_files_release
// afterwards, whatever the status.
Status surface_files_open(SurfaceFiles *files, JobQueue *queue, const char *output,
                          const WallSampler *sampler, SolidSet *solid_set, Arena *arena,
                          Error *error);

// Writes a frame for each of them that touches the fluid, and none of the present
// step yet. The loads and the scalars' flows are indexed as in the summary.
Status surface_files_write(SurfaceFiles *files, const Load *loads, const double *scalar_flows,
                           Error *error);

void surface_files_release(SurfaceFiles *files);
