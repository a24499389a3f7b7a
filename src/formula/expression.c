#include "formula/expression.h"

enum { TIME = FORMULA_TIME, NO_VARIABLE };

// An operation, a table to read or, if both are NULL, a variable or a number to push.
typedef struct Instruction {
  const Operation *operation;
  int variable;
  double number;
  const Table *table;
} Instruction;

static void note_switching(Expression *expression, Switching switching, unsigned uses) {
  if (!switching || !(uses & 1U << TIME)) return;
  if (switching > expression->switching) expression->switching = switching;
  expression->has_front |= uses != 1U << TIME;
}

static Instruction instruction_of(const Op *op) {
  if (op->name) return (Instruction){operation_named(op->name, op->operands)};
  if (op->opcode == OP_TABLE) return (Instruction){.table = op->table};
  if (op->opcode == OP_VARIABLE) return (Instruction){.variable = op->index};
  return (Instruction){.variable = NO_VARIABLE, .number = op->number};
}

static Switching switching_of(const Instruction *instruction) {
  if (instruction->table)
    return instruction->table->jumps ? SWITCHES_WITH_JUMP : SWITCHES_WITH_KINK;
  return instruction->operation ? instruction->operation->switching : SWITCHES_NEVER;
}

Status expression_create(Expression *expression, const Formula *formula, Arena *arena,
                         Error *error) {
  const Postfix *postfix = formula_postfix(formula);
  *expression = (Expression){.count = postfix->count};
  TRY_ALLOC(arena, expression->instructions, postfix->count, error);
  TRY_ALLOC(arena, expression->stack, postfix->depth, error);
  for (int n = 0; n < postfix->count; n++) {
    expression->instructions[n] = instruction_of(&postfix->ops[n]);
    note_switching(expression, switching_of(&expression->instructions[n]), postfix->ops[n].uses);
  }
  for (int axis = 0; axis < AXES; axis++)
    expression->uses_axis[axis] = formula_varies_along(formula, axis);
  return STATUS_OK;
}

// Returns the new end of the stack.
static Enclosure *execute(const Instruction *next, Enclosure *top, const Extent *region,
                          Interval time) {
  if (next->operation) {
    top -= next->operation->operands;
    *top = next->operation->apply(top);
  } else if (next->table) {
    top--;
    *top = enclosure_of_table(next->table, top);
  } else if (next->variable == TIME) {
    *top = (Enclosure){time, interval_of(1)};
  } else {
    *top = enclosure_of_constant(next->variable < AXES ? region->along[next->variable]
                                                       : interval_of(next->number));
  }
  return top + 1;
}

// Runs the first `count` instructions, and returns the last one's result.
static Enclosure run(const Expression *expression, int count, const Extent *region, Interval time) {
  Enclosure *top = expression->stack;
  for (int n = 0; n < count; n++) top = execute(&expression->instructions[n], top, region, time);
  return top[-1];
}

Enclosure expression_bounds(const Expression *expression, const Extent *region, Interval time) {
  return run(expression, expression->count, region, time);
}

// Bounds ignore where a function is not defined, although a comparison with NaN can hold. A pole
// shows as an infinite bound instead.
static bool may_be_undefined(const Operation *operation, const Enclosure *operands) {
  const Span name = span_of(operation->name);
  const Interval first = operands->value;
  if (span_equals(name, "^") || span_equals(name, "pow"))
    return first.lowest < 0 && operands[1].value.highest != floor(operands[1].value.lowest);
  if (span_equals(name, "/")) return interval_has_zero(operands[1].value);
  if (span_equals(name, "acosh")) return first.lowest < 1;
  if (span_equals(name, "asin") || span_equals(name, "acos") || span_equals(name, "atanh"))
    return interval_magnitude(first) > 1;
  return first.lowest < 0 && (name.start[0] == 'l' || span_equals(name, "sqrt")); // or a logarithm
}

Interval expression_sure_bounds(const Expression *expression, Bounds box) {
  Extent region;
  for (int axis = 0; axis < AXES; axis++)
    region.along[axis] = (Interval){box.lo[axis], box.hi[axis]};
  Enclosure *top = expression->stack;
  for (int n = 0; n < expression->count; n++) {
    const Operation *operation = expression->instructions[n].operation;
    if (operation && may_be_undefined(operation, top - operation->operands))
      return interval_entire();
    top = execute(&expression->instructions[n], top, &region, interval_of(0));
    if (!isfinite(interval_width(top[-1].value))) return interval_entire();
  }
  return top[-1].value;
}

// Each face of the box moves inwards by bisection ("shaving"). It then goes back by the last step,
// which covers the rounding of the bounds.
Bounds expression_support(const Expression *expression, Bounds box) {
  enum { BISECTIONS = 16 };
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (!expression->uses_axis[axis]) continue;
    Bounds slab = box;
    double *outer = side == SIDE_LOW ? &box.lo[axis] : &box.hi[axis];
    double *inner = side == SIDE_LOW ? &slab.hi[axis] : &slab.lo[axis];
    double step = *inner - *outer, cut = 0;
    for (int n = 0; n < BISECTIONS; n++) {
      step /= 2;
      *inner = *outer + cut + step;
      if (interval_is_zero(expression_sure_bounds(expression, slab))) cut += step;
    }
    if (cut != 0) *outer += cut - step;
  }
  return box;
}

// An argument does not depend on the position if its bounds are the same at a point and everywhere.
TableOverrun expression_find_overrun(const Expression *expression, Interval time) {
  const Extent origin = extent_of_point((double[AXES]){0});
  const Extent everywhere = {{interval_entire(), interval_entire(), interval_entire()}};
  for (int n = 0; n < expression->count; n++) {
    const Table *table = expression->instructions[n].table;
    if (!table || table->is_periodic) continue;
    const Enclosure argument = run(expression, n, &everywhere, time);
    const Interval range = table_range(table), read = argument.value;
    const double slack = 1e-9 * interval_width(range);
    if (!argument.may_switch &&
        interval_width(read) == interval_width(run(expression, n, &origin, time).value) &&
        (read.lowest < range.lowest - slack || read.highest > range.highest + slack))
      return (TableOverrun){table, read};
  }
  return (TableOverrun){0};
}
