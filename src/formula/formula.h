// A formula from a case file, in x, y, z and t.
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "base/list.h"
#include "base/span.h"

typedef struct Formula Formula;

typedef struct Constant {
  const struct Constant *earlier;
  const char *name;
  double value; // NaN if its own formula was refused
} Constant;

// What a formula may use, and who owns the results.
typedef struct {
  const Constant *constants; // the latest
  bool allows_space, allows_time;
  bool is_steady; // which forbids t too
  Arena *arena;
  Formula **owned; // the head of a list for formulas_release
} FormulaScope;

// Bad input has only the cause for a message; an empty one if a refused constant is to blame.
Status formula_compile(Formula **compiled, Span source, const char *origin,
                       const FormulaScope *scope, Error *error);
void formulas_release(Formula *owned);

// From now on, a value that would overflow single precision counts as not finite.
void formulas_limit_to_single(Formula *owned);

// Whether it is a variable, a function or pi.
bool formula_is_built_in(Span name);

// The bytes of the number that a text begins with, or 0.
size_t formula_number_length(Span text);

// Why a constant cannot have this name, or NULL.
const char *formula_name_objection(Span name);

// Fails as bad input, naming the formula's origin and the position, if the value is not finite.
// One thread at a time.
Status formula_evaluate(Formula *formula, const double position[AXES], double time, double *value,
                        Error *error);

typedef struct {
  double at[AXES];
} Position;

typedef LIST_OF(Position) Positions;

// From now on, each evaluation adds its position to the list, unless that is NULL.
void formula_log_positions(Formula *formula, Positions *log);

// Threads that evaluate a formula at once each need a twin of it. Twin 0 is the formula itself.
Status formula_make_thread_copies(Formula *formula, int count, Error *error);
Formula *formula_thread_copy(Formula *formula, int number);

bool formula_varies_in_space(const Formula *formula);
bool formula_varies_along(const Formula *formula, int axis);
bool formula_varies_in_time(const Formula *formula);
bool formulas_vary_in_time(Formula *const vector[AXES]);

// Times at which to try a formula in a run that lasts until `end`. The first is 0, and the others
// are unlikely to be its zeros.
enum { TRIAL_TIMES = 4 };
double formula_trial_time(int trial, double end);

// Whether it has a comparison anywhere, and whether its value is that of one.
bool formula_compares(const Formula *formula);
bool formula_is_comparison(const Formula *formula);

// Whether it, or each of the three, is the constant 0.
bool formula_is_zero(const Formula *formula);
bool formulas_are_zero(Formula *const vector[AXES]);

// Where the user wrote it, to begin a message with: "case.ini:12: [boundary lid] velocity".
const char *formula_origin(const Formula *formula);

// Without spaces, and with numbers for the constants: equal for equal formulas.
const char *formula_text(const Formula *formula);
