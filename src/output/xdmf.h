// The XDMF files through which ParaView reads the HDF5 ones, in the form that both of its readers
// accept.
#pragma once

#include "base/text.h"
#include "grid/grid.h"

#define XDMF_SIGNATURE "<?xml version=\"1.0\"?>\n<!-- Written by flowsolve -->\n"

// Values at the cell centres.
typedef struct {
  const char *name, *dataset;
  int components;
} XdmfAttribute;

// A time series of frames. `file` is relative to the XDMF file.
void xdmf_begin(Text *text);
void xdmf_add_frame(Text *text, const Grid *grid, const char *file, double time,
                    const XdmfAttribute *attributes, int count);
void xdmf_end(Text *text);
