// Puts grids and fields into a store, and takes them out, whatever the ranks. All are collective.
#pragma once

#include "measure/collapse.h"
#include "output/store.h"

// A rank moves its share in slabs of whole planes, to bound the host's memory and the size of
// calls.
enum { SLAB_BYTES = 4 << 20 };

// /grid/x, /grid/y and /grid/z.
void store_write_grid(Store *store, const Grid *grid);

// Writes or reads, as the store does, the values at grid_points, in the order z, y, x.
void store_move_field(Store *store, const char *name, const Level *level, Field field,
                      int staggered);

// As field_download_centred gives them.
void store_write_centred(Store *store, const char *name, const Level *level, CentredView view,
                         Precision precision);

// The first one also writes its grid.
void store_write_collapsed(Store *store, const char *name, const Collapsed *collapsed,
                           int components);

// Reads any part of a dataset that holds `whole`, as doubles.
void store_read_box(Store *store, const char *name, Box whole, Box part, double *values);
