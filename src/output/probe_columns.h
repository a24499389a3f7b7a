// Assigns the columns of probes.csv. A column belongs to one position, so a probe `a` that is moved
// continues under the label `a.2`, which cannot be another probe's name. No function is collective.
#pragma once

#include "output/summary.h"

typedef struct {
  ProbeList positions; // This has every label that the table ever had, with its position.
  Text names;          // The case's probes fill these comma-separated columns.
  Text warnings;       // Each probe that gets a new label has a line here.
  Arena arena;
} ProbeColumns;

// `stored` is the resolved case of the checkpoint that the run continues, or "". Call
// probe_columns_release afterwards, whatever the status.
Status probe_columns_assign(ProbeColumns *columns, const char *output, const Case *config,
                            const char *stored, Error *error);

void probe_columns_release(ProbeColumns *columns);
