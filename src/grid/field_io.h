// Copies a box of a field to and from a dense host array, in which x runs fastest. Nothing here is
// collective. The device records any failure, for device_status.
#pragma once

#include "grid/level.h"
#include "kernels/measure/types.h"

// The host array has the field's precision.
void field_download(const Level *level, Field field, Box box, void *host);
void field_upload(const Level *level, Field field, Box box, const void *host);

typedef struct {
  Centred kind;
  const Field *fields; // one field, or the three velocity components
  double scale;
  Offset offset; // added to a scalar field before it is scaled
  // On the device: the cells whose velocity includes a flow through a solid's surface.
  const struct OpenCell *open_cells;
  int64_t open_count;
} CentredView;

// Downloads cell-centre values, with the components of a cell side by side.
void field_download_centred(const Level *level, CentredView view, Box box, Precision precision,
                            void *host);

typedef Status PointFunction(const void *context, const int64_t at[AXES], double *value,
                             Error *error);

// Sets each point of the box to the function's value, and stops at the function's first failure.
Status field_compute(const Level *level, Field field, Box box, PointFunction *function,
                     const void *context, Error *error);

// Reads one value of a single-precision field. It waits for the device, so keep it out of loops.
float field_single_at(const Level *level, Field field, const int64_t at[AXES]);
