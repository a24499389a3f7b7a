// The flow of one scalar through each named part of the solids. Nothing here is collective.
#pragma once

#include "scalar/scalar_bc.h"

typedef struct {
  const ScalarFaceShare *shares; // on the device, sorted by part
  int64_t *firsts;               // the index of each part's first share, and then the count
} PartFlows;

Status part_flows_create(PartFlows *flows, const ScalarBC *bc, CutCells *cut_cells, Arena *arena,
                         Error *error);

// Like scalar_bc_add_flow, for a part.
void part_flows_add(const PartFlows *flows, const ScalarBC *bc, int part, ScalarBoundary args,
                    Reduction *reduced);
