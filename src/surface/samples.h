// Brings the terms of a solid's loads and flows to rank 0, in an order that does not depend on the
// partition.
#pragma once

#include "kernels/surface/types.h"
#include "measure/loads.h"

typedef struct {
  const Loads *loads;
  WallSample *buffer; // on the device
  int64_t capacity;
} WallSampler;

// Not collective.
WallSampler wall_sampler_create(const Loads *loads);

typedef LIST_OF(WallSample) WallSamples;

typedef enum {
  SAMPLE_PRESSURE, // and y+, in each cut cell
  SAMPLE_FORCE,    // all of it but the pressure's, per unit density
  SAMPLE_SCALAR,   // and its resistance, in each cut cell
  SAMPLE_FLOW,     // of a scalar, into the fluid
} SampleKind;

typedef struct {
  SampleKind kind;
  int surface, scalar;
} SampleRequest;

// The caller frees the items, whatever the status. Other ranks get none. Collective.
Status wall_samples_gather(WallSamples *samples, const WallSampler *sampler, SampleRequest request,
                           Error *error);

// Whether the samples of pressure have a y+.
bool samples_have_y_plus(const Case *config);
