// The XDMF files through which ParaView reads the HDF5 ones, in the form that both of its readers
// accept.
#pragma once

#include "base/box.h"
#include "base/files.h"

#define XDMF_SIGNATURE "<?xml version=\"1.0\"?>\n<!-- Written by flowsolve -->\n"

// Values at the cell centres.
typedef struct {
  const char *name, *dataset;
  int components;
} XdmfAttribute;

// `box` has the grid's cells, and `file` is relative to the XDMF file.
void xdmf_add_frame(Text *text, Box box, const char *file, double time,
                    const XdmfAttribute *attributes, int count);

// Writes such frames as a time series.
Status xdmf_write(const char *path, const Text *frames, Error *error);
