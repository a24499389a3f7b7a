// The columns of probes.csv. Each holds one place, so a probe `a` that is moved goes on under the
// label `a.2`, which cannot be another probe's name. Nothing here is collective.
#pragma once

#include "output/summary.h"

typedef struct {
  ProbeList places; // each label that the table has or had, as a name, with its place
  Text names;       // of the columns that the case's probes fill, with commas between
  Text warnings;    // a line for each probe that gets a new label
  Arena arena;
} ProbeColumns;

// `stored` is the resolved case of the checkpoint that the run continues, or "". Call
// probe_columns_release afterwards, whatever the status.
Status probe_columns_choose(ProbeColumns *columns, const char *output, const Case *config,
                            const char *stored, Error *error);

void probe_columns_release(ProbeColumns *columns);
