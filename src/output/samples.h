// The case's probes and lines.
#pragma once

#include "measure/sampler.h"

typedef struct {
  const Flow *flow;
  Sampler *probes, *lines;
  double *line_points; // of all lines, one after another
  double *probe_row;   // for probes.csv
} Samples;

// They last as long as the flow. Not collective: agree on the status.
Status samples_create(Samples *samples, Flow *flow, Storage *storage, Error *error);

// A row of probes.csv, valid until the next call. Collective.
const double *samples_read_probe_row(Samples *samples);

// Collective.
Status samples_write_lines(Samples *samples, const char *output, Error *error);
