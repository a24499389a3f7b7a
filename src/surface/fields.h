// The triangles of one solid, or of a patch on it, with the flow's values at their points, on rank
// 0.
#pragma once

#include "surface/remap.h"

typedef struct {
  SurfaceMesh mesh;
  double *pressure;
  Vertex *shear;
  double *y_plus;    // or NULL, if the fluid has no single viscosity above 0
  double *scalars;   // each scalar in turn, for all points
  double *fluxes;    // likewise, into the fluid
  double adjustment; // of balance_loads
  Arena arena;
} SurfaceFields;

// What the run reports of the surface.
typedef struct {
  const Load *load;
  const double *scalar_flows;
} Reported;

bool surface_has_y_plus(const Case *config);

// Call surface_fields_release afterwards, whatever the status. Collective.
Status surface_fields_find(SurfaceFields *fields, const WallSampler *sampler, SolidSet *solid_set,
                           int surface, Reported reported, Error *error);

// Adds a patch's triangles and values. The mesh is then no longer measured. Only for rank 0.
Status surface_fields_append(SurfaceFields *whole, const SurfaceFields *patch, int scalars,
                             Error *error);

void surface_fields_release(SurfaceFields *fields);
