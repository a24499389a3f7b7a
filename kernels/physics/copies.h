// Kernels that move values, and do no more arithmetic than a sum or a mean.
#pragma once

#include "kernels/physics/access.h"

typedef struct {
  Field to;
  double value;
} Fill;

enum { FILL_SET, FILL_ADD, FILL_VARIANTS };

INLINE void fill_cell(const Fill *args, Cell cell, int variant) {
  const Real value = (Real)args->value;
  store(args->to, cell, variant == FILL_ADD ? load(args->to, cell) + value : value);
}

typedef struct {
  Field from, to;
} Copy;

// COPY_CHANGE leaves from - to: what has changed since a plain copy.
enum { COPY_PLAIN, COPY_CHANGE, COPY_VARIANTS };

INLINE void copy_cell(const Copy *args, Cell cell, int variant) {
  const Real value = load(args->from, cell);
  store(args->to, cell, variant == COPY_CHANGE ? value - load(args->to, cell) : value);
}

enum { MAX_LISTED_FIELDS = 10 };

// Runs over a list. In the buffer, the fields' values for one entry lie side by side.
typedef struct {
  Field fields[MAX_LISTED_FIELDS];
  int field_count;
  const int64_t *from, *to; // elements of the fields, for each entry
  Field buffer;
} CopyListed;

enum { LISTED_PACK, LISTED_UNPACK, LISTED_WITHIN, LISTED_VARIANTS };

INLINE void copy_listed_cell(const CopyListed *args, Cell cell, int variant) {
  for (int n = 0; n < args->field_count; n++) {
    const int64_t packed = cell.index * args->field_count + n;
    const Real value = variant == LISTED_UNPACK
                           ? load_element(args->buffer, packed)
                           : load_element(args->fields[n], args->from[cell.index]);
    if (variant == LISTED_PACK)
      store_element(args->buffer, packed, value);
    else
      store_element(args->fields[n], args->to[cell.index], value);
  }
}

// `dense` lists the cells of `box` with x running fastest.
typedef struct {
  Field field, dense;
  Box box;
} CopyDense;

enum { DENSE_WRITE, DENSE_READ, DENSE_VARIANTS };

INLINE void copy_dense_cell(const CopyDense *args, Cell cell, int variant) {
  const int64_t position = box_position(args->box, cell.at);
  if (variant == DENSE_WRITE)
    store_element(args->dense, position, load(args->field, cell));
  else
    store(args->field, cell, load_element(args->dense, position));
}

// The same for cell-centre values, as doubles, with the components of a cell side by side.
typedef struct {
  Field fields[AXES], dense;
  Box box;
  double scale;
} CopyCentred;

enum { CENTRED_SCALAR, CENTRED_VECTOR, CENTRED_VARIANTS };

INLINE void copy_centred_cell(const CopyCentred *args, Cell cell, int variant) {
  const int components = variant == CENTRED_VECTOR ? AXES : 1;
  const int64_t first = box_position(args->box, cell.at) * components;
  FOR_EACH_AXIS(axis) {
    if (axis >= components) continue;
    double value = load(args->fields[axis], cell);
    if (variant == CENTRED_VECTOR)
      value = 0.5 * (value + (double)load(args->fields[axis], above(cell, axis)));
    const int64_t element = checked_element(args->dense, first + axis, PRECISION_DOUBLE);
    ((double *)args->dense.data)[element] = args->scale * value;
  }
}
