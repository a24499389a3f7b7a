#include "formula/postfix.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/list.h"
#include "maths/exponentials.h"
#include "maths/trigonometry.h"

static double sign(double a) { return (a > 0) - (a < 0); }
static double least(double a, double b) { return b < a ? b : a; }
static double greatest(double a, double b) { return b > a ? b : a; }
static double either(double a, double b) { return a != 0 || b != 0; }
static double both(double a, double b) { return a != 0 && b != 0; }
static double at_most(double a, double b) { return a <= b; }
static double at_least(double a, double b) { return a >= b; }
static double equal(double a, double b) { return a == b; }
static double unequal(double a, double b) { return a != b; }
static double less(double a, double b) { return a < b; }
static double greater(double a, double b) { return a > b; }

#define OF_ONE(name, function)                                                                     \
  { OP_CALL_1, 1, name, .of_one = (function) }
#define OF_TWO(name, function)                                                                     \
  { OP_CALL_2, 2, name, .of_two = (function) }

// Each needs a row in enclosure.c too.
static const Op FUNCTIONS[] = {
    OF_ONE("sin", strict_sin),     OF_ONE("cos", strict_cos),     OF_ONE("tan", strict_tan),
    OF_ONE("asin", strict_asin),   OF_ONE("acos", strict_acos),   OF_ONE("atan", strict_atan),
    OF_TWO("atan2", strict_atan2), OF_ONE("sinh", strict_sinh),   OF_ONE("cosh", strict_cosh),
    OF_ONE("tanh", strict_tanh),   OF_ONE("sqrt", sqrt),          OF_ONE("asinh", strict_asinh),
    OF_ONE("acosh", strict_acosh), OF_ONE("atanh", strict_atanh), OF_ONE("exp", strict_exp),
    OF_ONE("log", strict_log),     OF_ONE("ln", strict_log),      OF_ONE("log10", strict_log10),
    OF_ONE("log2", strict_log2),   OF_ONE("abs", fabs),           OF_ONE("sign", sign),
    OF_TWO("min", least),          OF_TWO("max", greatest),       OF_ONE("floor", floor),
    OF_ONE("ceil", ceil),          {OP_POWER, 2, "pow"},          OF_ONE("erf", strict_erf)};

const char *postfix_function_name(int n) {
  return n < COUNT_OF(FUNCTIONS) ? FUNCTIONS[n].name : NULL;
}

// A sign before an operand binds as tightly as a product.
enum { CHOICE, OR, AND, COMPARISON, SUM, PRODUCT, POWER };

typedef struct {
  Op op;
  int precedence;
} Operator;

static const Operator OPERATORS[] = {{OF_TWO("||", either), OR},
                                     {OF_TWO("&&", both), AND},
                                     {OF_TWO("<=", at_most), COMPARISON},
                                     {OF_TWO(">=", at_least), COMPARISON},
                                     {OF_TWO("==", equal), COMPARISON},
                                     {OF_TWO("!=", unequal), COMPARISON},
                                     {OF_TWO("<", less), COMPARISON},
                                     {OF_TWO(">", greater), COMPARISON},
                                     {{OP_ADD, 2, "+"}, SUM},
                                     {{OP_SUBTRACT, 2, "-"}, SUM},
                                     {{OP_MULTIPLY, 2, "*"}, PRODUCT},
                                     {{OP_DIVIDE, 2, "/"}, PRODUCT},
                                     {{OP_POWER, 2, "^"}, POWER},
                                     {{OP_CHOOSE, 3, "?"}, CHOICE}};

// Operators that wait for their right operand. It bounds the recursion.
enum { MOST_WAITING = 4000 };

typedef struct {
  const char *at;
  const Table *tables;
  int table_count, operand_count, waiting;
  LIST_OF(Op) ops;
  LIST_OF(int64_t) stack; // the ops whose results it would hold
  int64_t depth;
  Error *error;
} Parser;

static bool accept(Parser *parser, const char *symbol) {
  if (strncmp(parser->at, symbol, strlen(symbol)) != 0) return false;
  parser->at += strlen(symbol);
  return true;
}

static Status expect(Parser *parser, const char *symbol) {
  if (accept(parser, symbol)) return STATUS_OK;
  return FAIL(parser->error, STATUS_BAD_INPUT,
              "a '%s' is missing; check its brackets and operators", symbol);
}

static Status emit(Parser *parser, Op op) {
  parser->stack.count -= op.operands;
  for (int n = 0; n < op.operands; n++)
    op.uses |= parser->ops.items[parser->stack.items[parser->stack.count + n]].uses;
  for (int n = 0; n < op.operands; n++) {
    Op *operand = &parser->ops.items[parser->stack.items[parser->stack.count + n]];
    if (op.opcode == OP_POWER && n == 1 && operand->opcode == OP_NUMBER && operand->number == 2)
      op.opcode = OP_SQUARE;
    else
      operand->is_spread = op.uses & ~operand->uses & 1;
  }
  LIST_ADD(&parser->stack, parser->ops.count);
  LIST_ADD(&parser->ops, op);
  parser->depth = max_int(parser->depth, parser->stack.count);
  TRY(LIST_CHECK(&parser->stack, parser->error));
  return LIST_CHECK(&parser->ops, parser->error);
}

// NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and MOST_WAITING limits the depth.
static Status read_expression(Parser *parser, int precedence);

// min and max take any number of arguments, which are folded in one at a time.
static Status read_call(Parser *parser, const Op *function) {
  const bool takes_any = function->of_two == least || function->of_two == greatest;
  if (!accept(parser, "("))
    return FAIL(parser->error, STATUS_BAD_INPUT, "a '(' must follow %s", function->name);
  int arguments = 0;
  do {
    TRY(read_expression(parser, CHOICE));
    if (++arguments > 1 && takes_any) TRY(emit(parser, *function));
  } while (accept(parser, ","));
  TRY(expect(parser, ")"));
  if (takes_any) return STATUS_OK;
  if (arguments == function->operands) return emit(parser, *function);
  return FAIL(parser->error, STATUS_BAD_INPUT, "%s takes %s, not %d", function->name,
              function->operands == 1 ? "one argument" : "two arguments", arguments);
}

static Status read_table(Parser *parser) {
  Span rest = span_of(parser->at);
  const Table *table =
      table_named(parser->tables, parser->table_count, span_take_until(&rest, ","));
  if (!table) return FAIL(parser->error, STATUS_BAD_INPUT, "a table is unknown");
  parser->at = rest.start;
  TRY(read_expression(parser, CHOICE));
  TRY(expect(parser, ")"));
  return emit(parser, (Op){OP_TABLE, 1, .table = table});
}

static Status read_name(Parser *parser) {
  Span name = {parser->at, 0};
  for (; isalnum((unsigned char)*parser->at); parser->at++) name.length++;
  if (span_equals(name, "pi")) return emit(parser, (Op){OP_NUMBER, .number = M_PI});
  const int variable = *name.start == 't' ? FORMULA_TIME : *name.start - 'x';
  if (name.length == 1 && variable >= 0)
    return emit(parser, (Op){OP_VARIABLE, .uses = 1U << variable, .index = variable});
  for (int n = 0; n < COUNT_OF(FUNCTIONS); n++)
    if (span_equals(name, FUNCTIONS[n].name)) return read_call(parser, &FUNCTIONS[n]);
  return FAIL(parser->error, STATUS_BAD_INPUT, "a function's argument needs brackets");
}

static Status read_operand(Parser *parser) {
  const bool is_negated = accept(parser, "-");
  if (is_negated || accept(parser, "+")) {
    TRY(read_expression(parser, POWER));
    return is_negated ? emit(parser, (Op){OP_NEGATE, 1, "-"}) : STATUS_OK;
  }
  if (accept(parser, "(")) {
    TRY(read_expression(parser, CHOICE));
    return expect(parser, ")");
  }
  if (accept(parser, OPERAND_MARK))
    return emit(parser, (Op){OP_OPERAND, .index = parser->operand_count++});
  if (accept(parser, TABLE_CALL)) return read_table(parser);
  if (isalpha((unsigned char)*parser->at)) return read_name(parser);
  if (!*parser->at) return FAIL(parser->error, STATUS_BAD_INPUT, "a value is missing at its end");
  if (!isdigit((unsigned char)*parser->at))
    return FAIL(parser->error, STATUS_BAD_INPUT, "a value is missing before a '%c'", *parser->at);
  char *end;
  const double number = strtod(parser->at, &end);
  parser->at = end;
  return emit(parser, (Op){OP_NUMBER, .number = number});
}

static const Operator *accept_operator(Parser *parser, int precedence) {
  for (const Operator *known = OPERATORS; known < OPERATORS + COUNT_OF(OPERATORS); known++)
    if (known->precedence >= precedence && accept(parser, known->op.name)) return known;
  return NULL;
}

// Precedence climbing. ^ and ?: group from the right.
static Status read_expression(Parser *parser, int precedence) {
  if (++parser->waiting > MOST_WAITING)
    return FAIL(parser->error, STATUS_BAD_INPUT, "its operators nest more than %d deep",
                MOST_WAITING);
  TRY(read_operand(parser));
  for (const Operator *next; (next = accept_operator(parser, precedence));) {
    const int own = next->precedence;
    if (own == CHOICE) {
      TRY(read_expression(parser, CHOICE));
      TRY(expect(parser, ":"));
    }
    TRY(read_expression(parser, own == CHOICE || own == POWER ? own : own + 1));
    TRY(emit(parser, next->op));
  }
  parser->waiting--;
  return STATUS_OK;
}
// NOLINTEND(misc-no-recursion)

static Status read_all(Parser *parser, Postfix *postfix, Arena *arena) {
  TRY(read_expression(parser, CHOICE));
  if (*parser->at)
    return FAIL(parser->error, STATUS_BAD_INPUT, "a '%c' is out of place", *parser->at);
  Op *ops;
  TRY_ALLOC(arena, ops, parser->ops.count, parser->error);
  for (int64_t n = 0; n < parser->ops.count; n++) ops[n] = parser->ops.items[n];
  *postfix = (Postfix){ops, (int)parser->ops.count, (int)parser->depth};
  return STATUS_OK;
}

Status postfix_compile(Postfix *postfix, const char *text, const Table *tables, int table_count,
                       Arena *arena, Error *error) {
  Parser parser = {text, tables, table_count, .error = error};
  const Status status = read_all(&parser, postfix, arena);
  free(parser.ops.items);
  free(parser.stack.items);
  return status;
}
