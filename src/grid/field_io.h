// Moves the values in a box of a field to and from dense host arrays, in which x runs fastest.
// Nothing here is collective; failures are remembered by the device.
#pragma once

#include "grid/level.h"

// The host array has the field's precision.
void field_download(const Level *level, Field field, Box box, void *host);
void field_upload(const Level *level, Field field, Box box, const void *host);

// Cell-centre values times `scale`, with the components of a cell side by side. Three fields are
// the components of a staggered vector; one is a cell-centred scalar.
void field_download_centred(const Level *level, const Field *fields, int components, double scale,
                            Box box, double *host);
