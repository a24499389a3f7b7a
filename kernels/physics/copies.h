// Kernels that move values, or add them up.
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

// COPY_CHANGE leaves from - to: what has changed since a plain copy. COPY_ADD_SINGLE adds a field
// in single precision, and COPY_TO_SINGLE makes one.
enum { COPY_PLAIN, COPY_CHANGE, COPY_ADD_SINGLE, COPY_TO_SINGLE, COPY_VARIANTS };

INLINE void copy_cell(const Copy *args, Cell cell, int variant) {
  if (variant == COPY_ADD_SINGLE) {
    store(args->to, cell, load(args->to, cell) + (Real)load_single(args->from, cell));
    return;
  }
  const Real value = load(args->from, cell);
  if (variant == COPY_TO_SINGLE)
    store_single(args->to, cell, (float)value);
  else
    store(args->to, cell, variant == COPY_CHANGE ? value - load(args->to, cell) : value);
}

// to = the weighted sum of two fields, one of which it may be, and a constant
typedef struct {
  Field from[2];
  double weights[2], constant;
  Field to;
} Blend;

INLINE void blend_cell(const Blend *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell,
        (Real)args->weights[0] * load(args->from[0], cell) +
            (Real)args->weights[1] * load(args->from[1], cell) + (Real)args->constant);
}

// Runs over a list, and puts those elements of a field side by side.
typedef struct {
  Field from;
  const int64_t *elements;
  Field to;
} CopyListed;

INLINE void copy_listed_cell(const CopyListed *args, Cell cell, int variant) {
  (void)variant;
  store_element(args->to, cell.index, load_element(args->from, args->elements[cell.index]));
}

enum { MAX_LISTED_FIELDS = 10 };

// One element, or RUN_LENGTH consecutive ones.
enum { RUN_LENGTH = 8 };
typedef struct {
  int64_t from, to, length;
} Move;

// Runs over a list of moves. In the buffer, all fields' values for one move lie together, and its
// end of the move counts the elements of one field.
typedef struct {
  Field from[MAX_LISTED_FIELDS], to[MAX_LISTED_FIELDS];
  int field_count;
  const Move *moves;
  Field buffer;
} MoveRuns;

enum { MOVE_PACK, MOVE_UNPACK, MOVE_DIRECTLY, MOVE_VARIANTS };

INLINE void move_run(const MoveRuns *args, Move move, int length, int variant) {
  for (int n = 0; n < args->field_count; n++) {
    const int64_t from =
        variant == MOVE_UNPACK ? move.from * args->field_count + (int64_t)n * length : move.from;
    const int64_t to =
        variant == MOVE_PACK ? move.to * args->field_count + (int64_t)n * length : move.to;
    Real values[RUN_LENGTH];
    UNROLLED for (int k = 0; k < length; k++) values[k] =
        load_element(variant == MOVE_UNPACK ? args->buffer : args->from[n], from + k);
    UNROLLED for (int k = 0; k < length; k++)
        store_element(variant == MOVE_PACK ? args->buffer : args->to[n], to + k, values[k]);
  }
}

INLINE void move_runs_cell(const MoveRuns *args, Cell cell, int variant) {
  const Move move = args->moves[cell.index];
  if (move.length == 1)
    move_run(args, move, 1, variant);
  else
    move_run(args, move, RUN_LENGTH, variant);
}

// Runs over a list.
typedef struct {
  Field to;
  const int64_t *elements;
  const double *values;
  double scale;
} SetListed;

enum { SET_VALUES, SET_ZEROS, SET_SUMS, SET_VARIANTS };

INLINE void set_listed_cell(const SetListed *args, Cell cell, int variant) {
  const int64_t element = args->elements[cell.index];
  const Real value = variant == SET_ZEROS ? 0 : (Real)(args->scale * args->values[cell.index]);
  store_element(args->to, element,
                value + (variant == SET_SUMS ? load_element(args->to, element) : 0));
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
