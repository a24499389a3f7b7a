// The values of a postfix program, at a point or along a row. Each operator is one rounding of IEEE
// arithmetic, in the order in which it is written, and the functions are those of maths/. So a
// value has the same bits on any machine. Any number of threads may evaluate one program at once.
#pragma once

#include "formula/postfix.h"

double postfix_value(const Postfix *postfix, const double variables[FORMULA_VARIABLES],
                     const double *operands);

// The rows of a grid give a function of x alone the same arguments again and again, so a thread
// remembers the results for its latest row. A memo serves one program, and is empty if `xs` is
// NULL.
enum { MEMO_VALUES = 8192 };
typedef struct {
  const double *xs;
  int64_t count;
  double time;
  double results[MEMO_VALUES];
} RowMemo;

// At the given xs, and the y, z and t of `variables`. The xs must not change while the memo lasts.
void postfix_row(const Postfix *postfix, const double variables[FORMULA_VARIABLES],
                 const double *xs, int64_t count, RowMemo *memo, double *values);
