#include "formula/expression.h"

#include <ctype.h>
#include <stdlib.h>

enum { TIME = AXES, NO_VARIABLE };

// An operation, a table to read or, if both are NULL, a variable or a number to push.
typedef struct Instruction {
  const Operation *operation;
  int variable;
  double number;
  const Table *table;
} Instruction;

// The read_ functions return a bit mask of the variables that the parsed text uses.
typedef struct {
  const char *at;
  Expression *expression;
  const Formula *formula;
  bool has_failed;
} Parser;

// The precedences are muParser's. A unary sign binds as tightly as a product.
enum { CHOICE, OR, AND, COMPARISON, SUM, PRODUCT, POWER };
static const struct {
  const char *name;
  int precedence;
} OPERATORS[] = {{"||", OR},         {"&&", AND},        {"<=", COMPARISON}, {">=", COMPARISON},
                 {"==", COMPARISON}, {"!=", COMPARISON}, {"<", COMPARISON},  {">", COMPARISON},
                 {"+", SUM},         {"-", SUM},         {"*", PRODUCT},     {"/", PRODUCT},
                 {"^", POWER},       {"?", CHOICE}};

static bool accept(Parser *parser, char symbol) {
  if (*parser->at != symbol) return false;
  parser->at++;
  return true;
}

static void add(Parser *parser, Instruction instruction) {
  if (!parser->has_failed)
    parser->expression->instructions[parser->expression->count++] = instruction;
}

static void note_switching(Expression *expression, Switching switching, unsigned uses) {
  if (!switching || !(uses & 1U << TIME)) return;
  if (switching > expression->switching) expression->switching = switching;
  expression->has_front |= uses != 1U << TIME;
}

static unsigned add_operation(Parser *parser, Span name, int operands, unsigned uses) {
  const Operation *operation = operation_named(name.start, name.length, operands);
  parser->has_failed |= !operation;
  add(parser, (Instruction){operation});
  if (operation) note_switching(parser->expression, operation->switching, uses);
  return uses;
}

// NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and a formula's length is limited.
static unsigned read_expression(Parser *parser, int precedence);

// Further arguments of min and max are folded in one at a time.
static unsigned read_call(Parser *parser, Span name) {
  unsigned uses = read_expression(parser, CHOICE);
  if (*parser->at != ',' && !span_equals(name, "min") && !span_equals(name, "max"))
    add_operation(parser, name, 1, uses);
  while (accept(parser, ','))
    uses = add_operation(parser, name, 2, uses | read_expression(parser, CHOICE));
  parser->has_failed |= !accept(parser, ')');
  return uses;
}

static unsigned read_table(Parser *parser) {
  Span rest = span_of(parser->at + strlen(TABLE_CALL));
  const Table *table = formula_table(parser->formula, span_take_until(&rest, ","));
  parser->at = rest.start;
  const unsigned uses = read_expression(parser, CHOICE);
  parser->has_failed |= !table || !accept(parser, ')');
  add(parser, (Instruction){.table = table});
  if (table)
    note_switching(parser->expression, table->jumps ? SWITCHES_WITH_JUMP : SWITCHES_WITH_KINK,
                   uses);
  return uses;
}

static unsigned read_name(Parser *parser) {
  if (strncmp(parser->at, TABLE_CALL, strlen(TABLE_CALL)) == 0) return read_table(parser);
  Span name = {parser->at, 0};
  for (; isalnum((unsigned char)*parser->at); parser->at++) name.length++;
  if (accept(parser, '(')) return read_call(parser, name);
  if (span_equals(name, "pi")) {
    add(parser, (Instruction){NULL, NO_VARIABLE, M_PI});
    return 0;
  }
  const int variable = *name.start == 't' ? TIME : *name.start - 'x';
  parser->has_failed |= variable < 0 || variable > TIME;
  add(parser, (Instruction){NULL, variable});
  return parser->has_failed ? 0 : 1U << variable;
}

static unsigned read_operand(Parser *parser) {
  const Span sign = {parser->at, 1};
  if (accept(parser, '-') || accept(parser, '+'))
    return add_operation(parser, sign, 1, read_expression(parser, POWER));
  if (accept(parser, '(')) {
    const unsigned uses = read_expression(parser, CHOICE);
    parser->has_failed |= !accept(parser, ')');
    return uses;
  }
  if (isalpha((unsigned char)*parser->at)) return read_name(parser);
  char *end;
  const double number = strtod(parser->at, &end);
  parser->has_failed |= end == parser->at;
  parser->at = end;
  add(parser, (Instruction){NULL, NO_VARIABLE, number});
  return 0;
}

static int next_operator(const Parser *parser) {
  for (int n = 0; n < COUNT_OF(OPERATORS); n++)
    if (strncmp(parser->at, OPERATORS[n].name, strlen(OPERATORS[n].name)) == 0) return n;
  return -1;
}

// Precedence climbing. ^ and ?: group from the right.
static unsigned read_expression(Parser *parser, int precedence) {
  unsigned uses = read_operand(parser);
  for (int n; (n = next_operator(parser)) >= 0 && OPERATORS[n].precedence >= precedence;) {
    const Span name = span_of(OPERATORS[n].name);
    const int own = OPERATORS[n].precedence;
    parser->at += name.length;
    if (own == CHOICE) {
      uses |= read_expression(parser, CHOICE);
      parser->has_failed |= !accept(parser, ':');
    }
    uses |= read_expression(parser, own == CHOICE || own == POWER ? own : own + 1);
    add_operation(parser, name, own == CHOICE ? 3 : 2, uses);
  }
  return uses;
}
// NOLINTEND(misc-no-recursion)

Status expression_create(Expression *expression, const Formula *formula, Arena *arena,
                         Error *error) {
  const char *text = formula_text(formula);
  *expression = (Expression){0};
  TRY_ALLOC(arena, expression->instructions, (int64_t)strlen(text) + 1, error);
  Parser parser = {text, expression, formula};
  const unsigned uses = read_expression(&parser, CHOICE);
  if (parser.has_failed || *parser.at)
    return FAIL(error, STATUS_BAD_INPUT, "%s: cannot follow '%.*s' in time",
                formula_origin(formula), QUOTED(span_of(text)));
  for (int axis = 0; axis < AXES; axis++) expression->uses_axis[axis] = uses >> axis & 1;
  TRY_ALLOC(arena, expression->stack, expression->count, error);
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

static bool is_surely_zero(const Expression *expression, Bounds box) {
  Extent region;
  for (int axis = 0; axis < AXES; axis++)
    region.along[axis] = (Interval){box.lo[axis], box.hi[axis]};
  Enclosure *top = expression->stack;
  for (int n = 0; n < expression->count; n++) {
    const Operation *operation = expression->instructions[n].operation;
    if (operation && may_be_undefined(operation, top - operation->operands)) return false;
    top = execute(&expression->instructions[n], top, &region, interval_of(0));
    if (!isfinite(interval_width(top[-1].value))) return false;
  }
  return interval_is_zero(top[-1].value);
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
      if (is_surely_zero(expression, slab)) cut += step;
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
