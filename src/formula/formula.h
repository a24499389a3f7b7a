// A formula in x, y, z and t from a case file: its compilation, evaluation and properties.
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "base/list.h"
#include "base/lookup.h"
#include "formula/evaluation.h"

typedef struct Formula Formula;

typedef struct Constant {
  const struct Constant *earlier;
  const char *name;
  double value;          // NaN if its own formula was refused
  const Lookup *by_name; // all those that have been defined
  Formula *definition;
  uint64_t variables; // that it is, or follows from
} Constant;

// Returns NULL if none of the constants has the name.
INLINE const Constant *constant_named(const Constant *constants, Span name) {
  const LookupEntry *entry = constants ? lookup_find(constants->by_name, name) : NULL;
  return entry ? entry->item : NULL;
}

// A variable is a constant that may get new values during a run. A formula that uses one, and may
// use t, counts as a formula of time. In a set of variables, all from the 64th on share one bit.
INLINE uint64_t variable_bit(int variable) { return UINT64_C(1) << min_int(variable, 63); }

// Sets `length` to that of the operand that the text begins with, or to 0 if there is none. An
// operand is a name whose value the caller supplies; see formula_of_operands.
typedef Status OperandReader(void *context, Span text, const Constant *constants, size_t *length,
                             Error *error);

// What a formula may use, and who owns the results.
typedef struct {
  const Constant *constants; // the most recently defined one
  bool allows_space, allows_time;
  bool is_steady; // a steady run forbids t
  Arena *arena;
  Formula **owned;             // the head of a list of the compiled formulas
  OperandReader *read_operand; // or NULL
  void *operand_context;
  const Table *tables;
  int table_count;
} FormulaScope;

// On bad input, the message holds only the cause, without the origin. It is empty if the cause is a
// constant or a table that has been reported already.
Status formula_compile(Formula **compiled, Span source, const char *origin,
                       const FormulaScope *scope, Error *error);

// The variables that the formula uses.
uint64_t formula_variables(const Formula *formula);

// Compiles such a formula again in its place, with the constants' present values. The two arguments
// stand in for those of its scope.
Status formula_renew(Formula *formula, void *operand_context, Arena *arena, Error *error);

// The formula after this one in a scope's list, or NULL.
const Formula *formula_next_owned(const Formula *formula);

const Postfix *formula_postfix(const Formula *formula);

// From now on, a value that would overflow single precision counts as not finite.
void formulas_limit_to_single(Formula *owned);

// Whether the name is a variable, a function or pi.
bool formula_is_built_in(Span name);

// The length in bytes of the number that a text begins with, or 0.
size_t formula_number_length(Span text);

// Why a constant cannot have this name, or NULL.
const char *formula_name_objection(Span name);

// Fails as bad input, naming the formula's origin and the position, if the value is not finite.
// The threads of an OpenMP team may call it at once.
Status formula_evaluate(Formula *formula, const double position[AXES], double time, double *value,
                        Error *error);

// Likewise at the points of a row along x, which has the y and z of `through`. A value is NaN where
// formula_evaluate would fail.
void formula_evaluate_row(Formula *formula, const double through[AXES], double time,
                          const double *xs, int64_t count, RowMemo *memo, double *values);

// `operands` has a value for each operand, in the order in which they were read. The result need
// not be finite.
double formula_of_operands(Formula *formula, const double *operands, double time);
int formula_operand_count(const Formula *formula);

typedef struct {
  double at[AXES];
} Position;

typedef LIST_OF(Position) Positions;

// From now on, each evaluation appends its position to `log`. NULL stops the logging.
void formula_log_positions(Formula *formula, Positions *log);

bool formula_varies_in_space(const Formula *formula);
bool formula_varies_along(const Formula *formula, int axis);
bool formula_varies_in_time(const Formula *formula);
bool formulas_vary_in_time(Formula *const vector[AXES]);

// Whether any formula of a scope's list uses the coordinate.
bool formulas_vary_along(const Formula *owned, int axis);

// Sample times for checking a formula in a run that lasts until `end`. Trial 0 is t = 0, and the
// others are irregular, so that they are unlikely to be zeros of the formula.
enum { TRIAL_TIMES = 4 };
double formula_trial_time(int trial, double end);

// Whether the formula contains a comparison, and whether its outermost operator is one.
bool formula_compares(const Formula *formula);
bool formula_is_comparison(const Formula *formula);

// Whether the formula, or each component of the vector, is the constant 0.
bool formula_is_zero(const Formula *formula);
bool formulas_are_zero(Formula *const vector[AXES]);

// Where the user wrote the formula, as a message prefix: "case.ini:12: [boundary lid] velocity".
const char *formula_origin(const Formula *formula);

// The canonical text, without spaces and with numbers for the constants. Equal formulas have equal
// texts.
const char *formula_text(const Formula *formula);
