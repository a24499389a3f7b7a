// The XDMF files through which ParaView reads the HDF5 ones, in the form that both of its readers
// accept.
#pragma once

#include "base/files.h"
#include "kernels/field.h"

#define XDMF_SIGNATURE "<?xml version=\"1.0\"?>\n<!-- Written by flowsolve -->\n"

// `box` has the grid's cells, and `file` is relative to the XDMF file.
void xdmf_begin_frame(Text *text, Box box, const char *file, double time);

// Values at the cell centres.
void xdmf_add_attribute(Text *text, Box box, const char *file, const char *name,
                        const char *dataset, int components, Precision precision);

void xdmf_end_frame(Text *text);

// Writes such frames as a time series.
Status xdmf_write(const char *path, const Text *frames, Error *error);

// The same, but if the file still holds the first `written` bytes of the frames, it only gets the
// rest.
Status xdmf_extend(const char *path, const Text *frames, size_t written, Error *error);
