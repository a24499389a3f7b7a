#include "formula/evaluation.h"

#include "maths/exponentials.h"

// The room for a row's stack, unless a single point needs more.
enum { STACK_VALUES = 4096 };

#define EACH(value)                                                                                \
  for (int64_t n = 0; n < lanes; n++) a[n] = (value);                                              \
  break

#define AT_ONCE(value) _Pragma("omp simd") EACH(value)

// The operands lie `stride` apart, and the result replaces the first. A lane is one point.
// NOLINTBEGIN(bugprone-branch-clone): it takes all simd loops for the same.
INLINE void apply(const Op *op, double *a, int64_t stride, int64_t lanes, const double *variables,
                  const double *operands) {
  switch (op->opcode) {
  case OP_NUMBER: EACH(op->number);
  case OP_VARIABLE: EACH(variables[op->index]);
  case OP_OPERAND: EACH(operands ? operands[op->index] : NAN);
  case OP_TABLE: EACH(table_value(op->table, a[n]));
  case OP_NEGATE: AT_ONCE(-a[n]);
  case OP_ADD: AT_ONCE(a[n] + a[n + stride]);
  case OP_SUBTRACT: AT_ONCE(a[n] - a[n + stride]);
  case OP_MULTIPLY: AT_ONCE(a[n] * a[n + stride]);
  case OP_DIVIDE: AT_ONCE(a[n] / a[n + stride]);
  case OP_POWER: EACH(strict_pow(a[n], a[n + stride]));
  case OP_SQUARE: AT_ONCE(a[n] * a[n]);
  case OP_CHOOSE: EACH(a[n] != 0 ? a[n + stride] : a[n + 2 * stride]);
  case OP_CALL_1: EACH(op->of_one(a[n]));
  case OP_CALL_2: EACH(op->of_two(a[n], a[n + stride]));
  }
}
// NOLINTEND(bugprone-branch-clone)

double postfix_value(const Postfix *postfix, const double variables[FORMULA_VARIABLES],
                     const double *operands) {
  double stack[postfix->depth], *top = stack;
  for (const Op *op = postfix->ops; op < postfix->ops + postfix->count; op++, top++) {
    top -= op->operands;
    apply(op, top, 1, 1, variables, operands);
  }
  return stack[0]; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): no program is empty
}

static void spread(double value, double *values, int64_t count) {
#pragma omp simd
  for (int64_t n = 0; n < count; n++) values[n] = value;
}

static bool is_worth_remembering(const Op *op) {
  return (op->uses & ~(1U << FORMULA_TIME)) == 1 &&
         (op->opcode == OP_CALL_1 || op->opcode == OP_CALL_2 || op->opcode == OP_POWER ||
          op->opcode == OP_TABLE);
}

// The next results of a memo, which are either recalled or recorded.
typedef struct {
  double *next, *end;
  bool is_known;
} Tape;

// What does not depend on x is computed once for all the points.
static void run_piece(const Postfix *postfix, const double *variables, const double *xs,
                      int64_t count, Tape *tape, double *values) {
  double stack[postfix->depth * count], *top = stack;
  const size_t bytes = (size_t)count * sizeof(double);
  for (const Op *op = postfix->ops; op < postfix->ops + postfix->count; op++, top += count) {
    top -= op->operands * count;
    const bool is_on_tape = is_worth_remembering(op) && tape->end - tape->next >= count;
    if (is_on_tape && tape->is_known)
      memcpy(top, tape->next, bytes);
    else if (op->opcode == OP_VARIABLE && op->index == 0)
      memcpy(top, xs, bytes);
    else
      apply(op, top, count, op->uses & 1 ? count : 1, variables, NULL);
    if (is_on_tape && !tape->is_known) memcpy(tape->next, top, bytes);
    if (is_on_tape) tape->next += count;
    if (op->is_spread) spread(top[0], top, count);
  }
  memcpy(values, stack, bytes);
}

void postfix_row(const Postfix *postfix, const double variables[FORMULA_VARIABLES],
                 const double *xs, int64_t count, RowMemo *memo, double *values) {
  if (!(postfix->ops[postfix->count - 1].uses & 1)) {
    spread(postfix_value(postfix, variables, NULL), values, count);
    return;
  }
  const double time = variables[FORMULA_TIME];
  Tape tape = {memo->results, memo->results + MEMO_VALUES,
               memo->xs == xs && memo->count == count && bits_of(memo->time) == bits_of(time)};
  const int64_t piece = max_int(STACK_VALUES / postfix->depth, 1);
  for (int64_t first = 0; first < count; first += piece)
    run_piece(postfix, variables, xs + first, min_int(piece, count - first), &tape, values + first);
  memo->xs = xs;
  memo->count = count;
  memo->time = time;
}
