// Kernels read and write fields through these functions. Each back end compiles the kernels twice,
// with Real as double and, under KERNELS_SINGLE, as float. The checked build tests every access
// here.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/sweep.h"

#ifdef KERNELS_SINGLE
typedef float Real;
#define REAL_PRECISION PRECISION_SINGLE
#else
typedef double Real;
#define REAL_PRECISION PRECISION_DOUBLE
#endif

#ifdef __CUDA_ARCH__
#define CONSTANT(place) __ldg(&(place))
#else
#define CONSTANT(place) (place)
#endif

// Tables are read, and fields are written, as two different types. The compiler then knows that no
// store changes a table, and can hoist a row's metrics out of the loop.
typedef struct {
  Real value;
} TableEntry;

typedef struct {
  Real value;
} FieldEntry;

// This holds one number for each of a cell's six faces or neighbours.
typedef struct {
  Real beyond[AXES][SIDES];
} FaceValues;

#define HALF ((Real)0.5)

#define FOR_EACH_AXIS(axis) UNROLLED for (int axis = 0; (axis) < AXES; (axis)++)

OUT_OF_LINE void access_failed(const char *what, int64_t index) {
#ifdef __CUDA_ARCH__
  printf("flowsolve: a kernel %s, at element %lld\n", what, (long long)index);
  __trap();
#else
  fprintf(stderr, "flowsolve: a kernel %s, at element %lld\n", what, (long long)index);
  abort();
#endif
}

INLINE int64_t checked_element(Field field, int64_t index, Precision precision) {
  if (FLOWSOLVE_CHECKED && field.precision != precision)
    access_failed("was given a field of the wrong precision", index);
  if (FLOWSOLVE_CHECKED && (index < 0 || index >= field.count))
    access_failed("reached outside a field", index);
  return index;
}

INLINE void check_cell(Cell cell) {
  if (FLOWSOLVE_CHECKED && !box_contains(cell.sweep->layout.stored, cell.at))
    access_failed("reached beyond the halo", cell.index);
}

INLINE int64_t checked_index(Field field, Cell cell, Precision precision) {
  check_cell(cell);
  if (FLOWSOLVE_CHECKED && field.count != cell.sweep->layout.count)
    access_failed("was given a field of another level", cell.index);
  return checked_element(field, cell.index, precision);
}

// These functions take an element's index, as lists and tables do.
INLINE Real load_element(Field field, int64_t index) {
  return ((const Real *)field.data)[checked_element(field, index, REAL_PRECISION)];
}

// No kernel may write this table, so a GPU can keep its values in registers across stores.
INLINE Real load_constant(Field field, int64_t index) {
  return CONSTANT(
      ((const TableEntry *)field.data)[checked_element(field, index, REAL_PRECISION)].value);
}

INLINE float load_single_element(Field field, int64_t index) {
  return ((const float *)field.data)[checked_element(field, index, PRECISION_SINGLE)];
}

INLINE void store_element(Field field, int64_t index, Real value) {
  ((Real *)field.data)[checked_element(field, index, REAL_PRECISION)] = value;
}

INLINE Real load(Field field, Cell cell) {
  return ((const Real *)field.data)[checked_index(field, cell, REAL_PRECISION)];
}

INLINE void store(Field field, Cell cell, Real value) {
  ((FieldEntry *)field.data)[checked_index(field, cell, REAL_PRECISION)].value = value;
}

// These two are for fields that are in single precision whatever Real is, such as corrections.
INLINE float load_single(Field field, Cell cell) {
  return ((const float *)field.data)[checked_index(field, cell, PRECISION_SINGLE)];
}

INLINE void store_single(Field field, Cell cell, float value) {
  ((float *)field.data)[checked_index(field, cell, PRECISION_SINGLE)] = value;
}

INLINE Real metric(MetricRow row, Cell cell, int axis) {
  const Metrics *metrics = &cell.sweep->metrics;
  check_cell(cell);
  return load_constant(metrics->table[axis],
                       row * (Index)metrics->row_length[axis] + slot_along(cell, axis));
}

// Returns the cell's volume or, if `staggered` is an axis, that of the control volume around the
// cell's low face on that axis.
INLINE Real control_volume(Cell cell, int staggered) {
  Real volume = 1;
  FOR_EACH_AXIS(axis) volume *= metric(axis == staggered ? GAP : WIDTH, cell, axis);
  return volume;
}

INLINE Real fluid_fraction(Field solid_fraction, Cell cell) {
  return 1 - (Real)load_single(solid_fraction, cell);
}

INLINE Real larger(Real a, Real b) { return a > b ? a : b; }
INLINE Real smaller(Real a, Real b) { return a < b ? a : b; }

INLINE Real magnitude(Real value) {
#ifdef KERNELS_SINGLE
  return fabsf(value);
#else
  return fabs(value);
#endif
}

// Returns a b + c, rounded once.
INLINE Real multiply_add(Real a, Real b, Real c) {
#ifdef KERNELS_SINGLE
  return fmaf(a, b, c);
#else
  return fma(a, b, c);
#endif
}

INLINE Real square_root(Real value) {
#ifdef KERNELS_SINGLE
  return sqrtf(value);
#else
  return sqrt(value);
#endif
}
