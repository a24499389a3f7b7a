// Writes and reads grids and fields in an HDF5 file, for any decomposition. Every function is
// collective.
#pragma once

#include "formats/h5file.h"
#include "measure/plane_reduce.h"

// Writes the node coordinates to /grid/x, /grid/y and /grid/z.
void h5_write_grid(H5File *h5, const Grid *grid);

// Writes the field to a new file, or reads it from an opened one. The dataset holds the values at
// grid_points, indexed z, y, x.
void h5_transfer_field(H5File *h5, const char *name, const Level *level, Field field,
                       int staggered);

// Writes the cell-centred values that field_download_centred gives.
void h5_write_centred(H5File *h5, const char *name, const Level *level, CentredView view,
                      Precision precision);

// Writes a slice or an axis mean, and its grid if the file has none yet.
void h5_write_reduced(H5File *h5, const char *name, const ReducedField *reduced, int components);

// Reads the box `part` of a dataset that covers the box `whole`, as doubles.
void h5_read_box(H5File *h5, const char *name, Box whole, Box part, double *values);
