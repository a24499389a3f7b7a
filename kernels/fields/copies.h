// These kernels copy, set and add fields.
#pragma once

#include "kernels/access.h"
#include "kernels/fields/move.h"

typedef struct {
  Field to;
  double value;
} Fill;

INLINE void fill_cell(const Fill *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, (Real)args->value);
}

INLINE void add_constant_cell(const Fill *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->to, cell) + (Real)args->value);
}

typedef struct {
  Field from, to;
} Copy;

INLINE void copy_cell(const Copy *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->from, cell));
}

INLINE void copy_to_single_cell(const Copy *args, Cell cell, int variant) {
  (void)variant;
  store_single(args->to, cell, (float)load(args->from, cell));
}

// to += from, which is in single precision
INLINE void add_single_cell(const Copy *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->to, cell) + (Real)load_single(args->from, cell));
}

// to = from - to
INLINE void difference_cell(const Copy *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->from, cell) - load(args->to, cell));
}

// to = weights[0] from[0] + weights[1] from[1] + constant, where `to` may be one of `from`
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

// This kernel runs over a list of elements of a field, and gathers their values.
typedef struct {
  Field from;
  const int64_t *elements;
  Field to;
} CopyListed;

INLINE void copy_listed_cell(const CopyListed *args, Cell cell, int variant) {
  (void)variant;
  store_element(args->to, cell.index, load_element(args->from, args->elements[cell.index]));
}

// These kernels run over a list of moves. In the buffer, the values of all fields for one move are
// contiguous, and the move's index into it counts the elements of one field.
typedef struct {
  Field from[MAX_LISTED_FIELDS], to[MAX_LISTED_FIELDS];
  int field_count;
  const Move *moves;
  Field buffer;
} MoveRuns;

typedef enum { MOVE_PACK, MOVE_UNPACK, MOVE_DIRECTLY } MoveKind;

INLINE void move_run(const MoveRuns *args, Move move, int length, MoveKind kind) {
  for (int n = 0; n < args->field_count; n++) {
    const int64_t from =
        kind == MOVE_UNPACK ? move.from * args->field_count + (int64_t)n * length : move.from;
    const int64_t to =
        kind == MOVE_PACK ? move.to * args->field_count + (int64_t)n * length : move.to;
    Real values[RUN_LENGTH];
    UNROLLED for (int k = 0; k < length; k++) values[k] =
        load_element(kind == MOVE_UNPACK ? args->buffer : args->from[n], from + k);
    UNROLLED for (int k = 0; k < length; k++)
        store_element(kind == MOVE_PACK ? args->buffer : args->to[n], to + k, values[k]);
  }
}

INLINE void move_listed(const MoveRuns *args, Cell cell, MoveKind kind) {
  const Move move = args->moves[cell.index];
  if (move.length == 1)
    move_run(args, move, 1, kind);
  else
    move_run(args, move, RUN_LENGTH, kind);
}

INLINE void pack_halo_cell(const MoveRuns *args, Cell cell, int variant) {
  (void)variant;
  move_listed(args, cell, MOVE_PACK);
}

INLINE void unpack_halo_cell(const MoveRuns *args, Cell cell, int variant) {
  (void)variant;
  move_listed(args, cell, MOVE_UNPACK);
}

INLINE void copy_halo_cell(const MoveRuns *args, Cell cell, int variant) {
  (void)variant;
  move_listed(args, cell, MOVE_DIRECTLY);
}

// These kernels run over a list of elements, and scatter scale * values to them.
typedef struct {
  Field to;
  const int64_t *elements;
  const double *values;
  double scale;
} SetListed;

INLINE Real listed_value(const SetListed *args, Cell cell) {
  return (Real)(args->scale * args->values[cell.index]);
}

// Adding 0 turns -0 into 0.
INLINE void set_listed_cell(const SetListed *args, Cell cell, int variant) {
  (void)variant;
  store_element(args->to, args->elements[cell.index], listed_value(args, cell) + 0);
}

INLINE void zero_listed_cell(const SetListed *args, Cell cell, int variant) {
  (void)variant;
  store_element(args->to, args->elements[cell.index], 0);
}

INLINE void add_listed_cell(const SetListed *args, Cell cell, int variant) {
  (void)variant;
  const int64_t element = args->elements[cell.index];
  store_element(args->to, element, listed_value(args, cell) + load_element(args->to, element));
}

// `dense` lists the cells of `box` with x running fastest.
typedef struct {
  Field field, dense;
  Box box;
} CopyDense;

INLINE void field_to_dense_cell(const CopyDense *args, Cell cell, int variant) {
  (void)variant;
  store_element(args->dense, box_position(args->box, cell.at), load(args->field, cell));
}

INLINE void dense_to_field_cell(const CopyDense *args, Cell cell, int variant) {
  (void)variant;
  store(args->field, cell, load_element(args->dense, box_position(args->box, cell.at)));
}
