// Moves the values in a box of a field to and from dense host arrays, in which x runs fastest.
// Nothing here is collective; failures are remembered by the device.
#pragma once

#include "grid/level.h"
#include "kernels/measure/types.h"

// The host array has the field's precision.
void field_download(const Level *level, Field field, Box box, void *host);
void field_upload(const Level *level, Field field, Box box, const void *host);

typedef struct {
  Centred kind;
  const Field *fields; // one, or a velocity
  double scale;
  Offset offset; // is added to one single field, before the scale
} CentredView;

// Cell-centre values, with the components of a cell side by side.
void field_download_centred(const Level *level, CentredView view, Box box, Precision precision,
                            void *host);

typedef Status PointFunction(const void *context, const int64_t at[AXES], double *value,
                             Error *error);

// Gives each point of the box the function's value, until that fails.
Status field_compute(const Level *level, Field field, Box box, PointFunction *function,
                     const void *context, Error *error);

// One value of a single field. It waits for the device, so it is for rare occasions.
float field_single_at(const Level *level, Field field, const int64_t at[AXES]);
