// Finds the wires of a case's solids. They may lie between all the rays that classify the cells, so
// each kind of shape offers seeds: points of its solid in the planes of cell centres.
#pragma once

#include "shapes/solid_set.h"

typedef LIST_OF(Wire) WireList;

// Appends the elements that the seeds in some cells lead to. They depend on each cell alone, and
// several seeds may lead to the same one.
Status wire_search(SolidSet *solid_set, Box cells, WireList *wires, Error *error);

// Sorts the elements and drops the repeated ones. Returns how many are left.
int64_t wires_drop_repeated(Wire *wires, int64_t count);
