// Puts grids and fields into a store, and takes them out, whatever the ranks. All are collective.
#pragma once

#include "measure/plane_reduce.h"
#include "output/h5file.h"

// A rank moves its share in slabs of whole planes, to bound the host's memory and the size of
// calls.
enum { SLAB_BYTES = 4 << 20 };

// /grid/x, /grid/y and /grid/z.
void h5_write_grid(H5File *h5, const Grid *grid);

// Writes or reads, as the store does, the values at grid_points, in the order z, y, x.
void h5_move_field(H5File *h5, const char *name, const Level *level, Field field, int staggered);

// As field_download_centred gives them.
void h5_write_centred(H5File *h5, const char *name, const Level *level, CentredView view,
                      Precision precision);

// The first one also writes its grid.
void h5_write_reduced(H5File *h5, const char *name, const ReducedField *reduced, int components);

// Reads any part of a dataset that holds `whole`, as doubles.
void h5_read_box(H5File *h5, const char *name, Box whole, Box part, double *values);
