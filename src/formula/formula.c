// A tokenizer checks a formula's names, numbers and operators, and rewrites it in canonical form.
// postfix.c then reads its grammar.
#include "formula/formula.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

enum { TIME = FORMULA_TIME, VARIABLES = FORMULA_VARIABLES };
enum { MAX_FORMULA_BYTES = 19000, MAX_NESTING = 200, MAX_NUMBER_BYTES = 400 };

static const char *const VARIABLE_NAMES[VARIABLES] = {"x", "y", "z", "t"};

typedef struct {
  Span source;
  FormulaScope scope;
} Recipe;

struct Formula {
  Formula *next;
  Postfix postfix;
  bool is_single; // whether its values must fit single precision
  bool uses[VARIABLES];
  int operand_count;
  const char *origin, *text;
  Positions *log; // or NULL
  uint64_t variables;
  const Recipe *recipe; // only if it uses variables
};

typedef struct {
  Span rest;
  const FormulaScope *scope;
  Formula *formula;
  Text canonical;
  Text named; // the same, with each operand's name in place of its mark
  int depth;
  bool after_operand;
  bool is_comparing[MAX_NESTING + 1]; // at each bracket depth: whether a comparison is still open
  Error *error;
} Tokenizer;

static bool is_function(Span name) {
  for (int n = 0; postfix_function_name(n); n++)
    if (span_equals(name, postfix_function_name(n))) return true;
  return false;
}

static int variable_named(Span name) {
  for (int variable = 0; variable < VARIABLES; variable++)
    if (span_equals(name, VARIABLE_NAMES[variable])) return variable;
  return -1;
}

static size_t name_length(Span text) {
  if (text.length == 0 || isdigit((unsigned char)text.start[0])) return 0;
  size_t length = 0;
  while (length < text.length &&
         (isalnum((unsigned char)text.start[length]) || text.start[length] == '_'))
    length++;
  return length;
}

bool formula_is_built_in(Span name) {
  return variable_named(name) >= 0 || is_function(name) || span_equals(name, "pi");
}

const char *formula_name_objection(Span name) {
  if (name_length(name) != name.length)
    return "a constant's name is made of letters, digits and _, and starts with no digit";
  if (variable_named(name) >= 0 || span_equals(name, "pi")) return "x, y, z, t and pi are reserved";
  return is_function(name) ? "it is the name of a function" : NULL;
}

static size_t skip_digits(Span text, size_t at) {
  while (at < text.length && isdigit((unsigned char)text.start[at])) at++;
  return at;
}

// The exponent may be Fortran's, as in 1d-3.
size_t formula_number_length(Span text) {
  size_t end = skip_digits(text, 0);
  if (end < text.length && text.start[end] == '.') end = skip_digits(text, end + 1);
  if (end == 0 || (end == 1 && text.start[0] == '.')) return 0;
  if (end + 1 >= text.length || !strchr("eEdD", text.start[end])) return end;
  const size_t digits = end + 1 + (text.start[end + 1] == '+' || text.start[end + 1] == '-');
  return skip_digits(text, digits) > digits ? skip_digits(text, digits) : end;
}

static void emit_value(Tokenizer *tokenizer, double value) {
  if (signbit(value)) text_append(&tokenizer->canonical, "(");
  text_append_number(&tokenizer->canonical, value);
  if (signbit(value)) text_append(&tokenizer->canonical, ")");
}

static Status emit_number(Tokenizer *tokenizer, Span token) {
  char digits[MAX_NUMBER_BYTES] = "";
  for (size_t n = 0; n < token.length && n + 1 < sizeof digits; n++)
    digits[n] = (char)(isalpha((unsigned char)token.start[n]) ? 'e' : token.start[n]);
  const double value = strtod(digits, NULL);
  if (!isfinite(value) || token.length >= sizeof digits)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "the number %.*s is too large", QUOTED(token));
  emit_value(tokenizer, value);
  return STATUS_OK;
}

static Status refuse_unknown_name(const Tokenizer *tokenizer, Span name) {
  Suggestion suggestion = {.typed = name};
  for (const Constant *known = tokenizer->scope->constants; known; known = known->earlier)
    suggestion_offer(&suggestion, known->name);
  for (int n = 0; postfix_function_name(n); n++)
    suggestion_offer(&suggestion, postfix_function_name(n));
  for (int n = 0; n < VARIABLES; n++) suggestion_offer(&suggestion, VARIABLE_NAMES[n]);
  suggestion_offer(&suggestion, "pi");
  if (!suggestion.best)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "unknown name '%.*s'", QUOTED(name));
  return FAIL(tokenizer->error, STATUS_BAD_INPUT, "unknown name '%.*s'; did you mean '%s'?",
              QUOTED(name), suggestion.best);
}

static Status emit_name(Tokenizer *tokenizer, Span name) {
  const int variable = variable_named(name);
  if (variable >= 0 && !tokenizer->scope->allows_space && !tokenizer->scope->allows_time)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "this must be a constant, and cannot use %.*s",
                QUOTED(name));
  if (variable >= 0 &&
      !(variable == TIME ? tokenizer->scope->allows_time : tokenizer->scope->allows_space))
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "this may use %s, but not %.*s",
                variable == TIME ? "x, y and z" : "t", QUOTED(name));
  if (variable == TIME && tokenizer->scope->is_steady)
    return FAIL(
        tokenizer->error, STATUS_BAD_INPUT,
        "t cannot be used in a steady run. For a run in time, set [solver] mode = transient");
  if (variable >= 0) tokenizer->formula->uses[variable] = true;
  if (formula_is_built_in(name)) {
    text_append_bytes(&tokenizer->canonical, name.start, name.length);
    return STATUS_OK;
  }
  const Constant *known = constant_named(tokenizer->scope->constants, name);
  if (!known) return refuse_unknown_name(tokenizer, name);
  if (isnan(known->value)) return FAIL(tokenizer->error, STATUS_BAD_INPUT, "%s", "");
  emit_value(tokenizer, known->value);
  tokenizer->formula->variables |= known->variables;
  tokenizer->formula->uses[TIME] |= known->variables && tokenizer->scope->allows_time;
  return STATUS_OK;
}

static size_t operator_length(Span text) {
  static const char *const PAIRS[] = {"<=", ">=", "==", "!=", "&&", "||"};
  for (int n = 0; n < COUNT_OF(PAIRS) && text.length >= 2; n++)
    if (strncmp(text.start, PAIRS[n], 2) == 0) return 2;
  return strchr("+-*/^<>?:(),", text.start[0]) ? 1 : 0;
}

// In a < b < c, the second comparison would be of the first one's 0 or 1.
static Status refuse_chain(Tokenizer *tokenizer, char symbol) {
  if (tokenizer->depth < 0) return STATUS_OK; // The grammar refuses unbalanced brackets.
  bool *is_comparing = &tokenizer->is_comparing[tokenizer->depth];
  if (strchr("&|?:(,", symbol)) *is_comparing = false;
  if (!strchr("<>=!", symbol)) return STATUS_OK;
  if (*is_comparing)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT,
                "comparisons cannot be chained; for a < x < b, write a < x && x < b");
  *is_comparing = true;
  return STATUS_OK;
}

static Status emit_operator(Tokenizer *tokenizer, Span token) {
  const char first = token.start[0];
  if (token.length == 0 && first == '=')
    return FAIL(tokenizer->error, STATUS_BAD_INPUT,
                "a formula cannot assign; to compare, write ==");
  if (token.length == 0)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "a formula cannot go on with '%.*s'",
                QUOTED(tokenizer->rest));
  if (first == ',' && tokenizer->depth == 0)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT,
                "one value is wanted, but there is a comma; write decimals with a point");
  if (first == '*' && tokenizer->rest.length > 1 && token.start[1] == '*')
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "write a power with ^, not with **");
  tokenizer->depth += (first == '(') - (first == ')');
  if (tokenizer->depth > MAX_NESTING)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "brackets nest more than %d deep", MAX_NESTING);
  TRY(refuse_chain(tokenizer, first));
  text_append_bytes(&tokenizer->canonical, token.start, token.length);
  return STATUS_OK;
}

// Without a bracket after it, `table` may be the name of a constant.
static bool begins_table_call(Span text) {
  const Span name = {text.start, name_length(text)};
  const Span rest = span_trimmed(span_between(span_end(name), span_end(text)));
  return span_equals(name, "table") && rest.length > 0 && rest.start[0] == '(';
}

static Status refuse_unknown_table(const Tokenizer *tokenizer, Span name) {
  Suggestion suggestion = {.typed = name};
  for (int n = 0; n < tokenizer->scope->table_count; n++)
    suggestion_offer(&suggestion, tokenizer->scope->tables[n].name);
  if (!suggestion.best)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT,
                "there is no section [table %.*s]. A table needs one, with its file", QUOTED(name));
  return FAIL(tokenizer->error, STATUS_BAD_INPUT,
              "there is no section [table %.*s]; did you mean '%s'?", QUOTED(name),
              suggestion.best);
}

// Takes all up to the comma, since a table's name need not be a name of the formulas.
static Status emit_table_call(Tokenizer *tokenizer) {
  Span rest = tokenizer->rest;
  const Span bracket = {span_end(span_take_until(&rest, "(")), 1};
  Span name = span_trimmed(span_take_until(&rest, ",)"));
  const Span arguments = span_trimmed(rest);
  const char *end = arguments.start;
  for (int depth = 0; end < span_end(rest) && (depth > 0 || !strchr(",)", *end)); end++)
    depth += (*end == '(') - (*end == ')');
  if (rest.start[-1] != ',' || end == arguments.start || end == span_end(rest) || *end == ',')
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "write table(NAME, ARGUMENT), not '%.*s'",
                QUOTED(tokenizer->rest));
  if (name.length > 2 && strchr("\"'", name.start[0]) && span_end(name)[-1] == name.start[0])
    name = (Span){name.start + 1, name.length - 2};
  const Table *table = table_named(tokenizer->scope->tables, tokenizer->scope->table_count, name);
  if (!table) return refuse_unknown_table(tokenizer, name);
  if (!table->rows) return FAIL(tokenizer->error, STATUS_BAD_INPUT, "%s", "");
  text_append(&tokenizer->canonical, "table");
  TRY(emit_operator(tokenizer, bracket));
  text_append(&tokenizer->canonical, "%s,", table->name);
  tokenizer->rest = arguments;
  return STATUS_OK;
}

static Status emit_token(Tokenizer *tokenizer) {
  const Span rest = tokenizer->rest;
  const size_t number = formula_number_length(rest), name = name_length(rest);
  const Span token = {rest.start, number ? number : name ? name : operator_length(rest)};
  if (tokenizer->after_operand && (number || name || rest.start[0] == '('))
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "an operator is missing before '%.*s'",
                QUOTED(rest));
  if (begins_table_call(rest)) return emit_table_call(tokenizer);
  TRY((number ? emit_number : name ? emit_name : emit_operator)(tokenizer, token));
  tokenizer->after_operand = number || (name && !is_function(token)) || rest.start[0] == ')';
  tokenizer->rest = span_trimmed(span_between(span_end(token), span_end(rest)));
  return STATUS_OK;
}

static Status emit_operand_or_token(Tokenizer *tokenizer) {
  const FormulaScope *scope = tokenizer->scope;
  const size_t before = tokenizer->canonical.length;
  Span name = {tokenizer->rest.start, 0};
  if (!tokenizer->after_operand && !begins_table_call(tokenizer->rest))
    TRY(scope->read_operand(scope->operand_context, tokenizer->rest, scope->constants, &name.length,
                            tokenizer->error));
  if (name.length == 0) { // A name may hold a hyphen, so a subtraction keeps its spaces.
    const bool subtracts = tokenizer->after_operand && name.start[0] == '-';
    TRY(emit_token(tokenizer));
    name = span_of(subtracts ? " - " : text_string(&tokenizer->canonical) + before);
  } else {
    text_append(&tokenizer->canonical, OPERAND_MARK);
    tokenizer->formula->operand_count++;
    tokenizer->after_operand = true;
    tokenizer->rest = span_trimmed(span_between(span_end(name), span_end(tokenizer->rest)));
  }
  text_append_bytes(&tokenizer->named, name.start, name.length);
  return text_check(&tokenizer->named, tokenizer->error);
}

static Status tokenize(Tokenizer *tokenizer) {
  if (tokenizer->rest.length == 0)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "a value is missing");
  while (tokenizer->rest.length > 0 && tokenizer->canonical.length <= MAX_FORMULA_BYTES)
    TRY((tokenizer->scope->read_operand ? emit_operand_or_token : emit_token)(tokenizer));
  if (tokenizer->canonical.length > MAX_FORMULA_BYTES)
    return FAIL(tokenizer->error, STATUS_BAD_INPUT,
                "with its constants written out, the formula is longer than %d characters",
                MAX_FORMULA_BYTES);
  return text_check(&tokenizer->canonical, tokenizer->error);
}

static Status parse(Tokenizer *tokenizer) {
  const FormulaScope *scope = tokenizer->scope;
  Formula *formula = tokenizer->formula;
  const Text *shown = formula->operand_count > 0 ? &tokenizer->named : &tokenizer->canonical;
  const Status status =
      postfix_compile(&formula->postfix, text_string(&tokenizer->canonical), scope->tables,
                      scope->table_count, scope->arena, tokenizer->error);
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(tokenizer->error, status, "cannot read '%.*s': %s",
              QUOTED(span_of(text_string(shown))), tokenizer->error->message);
}

static bool is_constant(const Formula *formula) {
  return !formula_varies_in_space(formula) && !formula->uses[TIME] && formula->operand_count == 0;
}

// A constant formula becomes its value.
static Status reduce_to_number(Tokenizer *tokenizer) {
  Postfix *postfix = &tokenizer->formula->postfix;
  Text *canonical = &tokenizer->canonical;
  const double value = postfix_value(postfix, (double[VARIABLES]){0}, NULL) + 0; // not minus zero
  if (!isfinite(value))
    return FAIL(tokenizer->error, STATUS_BAD_INPUT, "'%.*s' is %s",
                QUOTED(span_of(text_string(canonical))),
                isnan(value) ? "not a number" : "infinite");
  postfix->ops[0] = (Op){OP_NUMBER, .number = value};
  postfix->count = 1;
  text_truncate(canonical, 0);
  text_append_number(canonical, value);
  return text_check(canonical, tokenizer->error);
}

static Status compile(Formula *formula, Span source, const FormulaScope *scope, Error *error) {
  Tokenizer tokenizer = {span_trimmed(source), scope, formula, .error = error};
  Status status = tokenize(&tokenizer);
  if (status == STATUS_OK) status = parse(&tokenizer);
  if (status == STATUS_OK && is_constant(formula)) status = reduce_to_number(&tokenizer);
  if (status == STATUS_OK) {
    const Text *text = formula->operand_count > 0 ? &tokenizer.named : &tokenizer.canonical;
    formula->text = arena_string(scope->arena, text_string(text), text->length, error);
    if (!formula->text) status = STATUS_SYSTEM;
  }
  text_release(&tokenizer.canonical);
  text_release(&tokenizer.named);
  return status;
}

Status formula_compile(Formula **compiled, Span source, const char *origin,
                       const FormulaScope *scope, Error *error) {
  TRY_ALLOC(scope->arena, *compiled, 1, error);
  Formula *formula = *compiled;
  *formula = (Formula){.next = *scope->owned, .origin = origin};
  *scope->owned = formula;
  TRY(compile(formula, source, scope, error));
  if (!formula->variables) return STATUS_OK;
  Recipe *recipe;
  TRY_ALLOC(scope->arena, recipe, 1, error);
  source.start = arena_string(scope->arena, source.start, source.length, error);
  *recipe = (Recipe){source, *scope};
  formula->recipe = recipe;
  return source.start ? STATUS_OK : STATUS_SYSTEM;
}

uint64_t formula_variables(const Formula *formula) { return formula->variables; }

Status formula_renew(Formula *formula, void *operand_context, Arena *arena, Error *error) {
  FormulaScope scope = formula->recipe->scope;
  scope.operand_context = operand_context;
  scope.arena = arena;
  formula->operand_count = 0;
  return compile(formula, formula->recipe->source, &scope, error);
}

const Formula *formula_next_owned(const Formula *formula) { return formula->next; }

const Postfix *formula_postfix(const Formula *formula) { return &formula->postfix; }

static void log_position(const Formula *formula, double x, const double through[AXES]) {
#pragma omp critical(formulas)
  LIST_ADD(formula->log, (Position){{x, through[1], through[2]}});
}

static bool fits(const Formula *formula, double value) {
  return fabs(value) <= (formula->is_single ? FLT_MAX : DBL_MAX);
}

void formula_evaluate_row(Formula *formula, const double through[AXES], double time,
                          const double *xs, int64_t count, RowMemo *memo, double *values) {
  postfix_row(&formula->postfix, (double[]){0, through[1], through[2], time}, xs, count, memo,
              values);
  for (int64_t n = 0; n < count; n++) {
    if (formula->log) log_position(formula, xs[n], through);
    if (!fits(formula, values[n])) values[n] = NAN;
  }
}

Status formula_evaluate(Formula *formula, const double position[AXES], double time, double *value,
                        Error *error) {
  if (formula->log) log_position(formula, position[0], position);
  *value = postfix_value(&formula->postfix, (double[]){position[0], position[1], position[2], time},
                         NULL);
  if (fits(formula, *value)) return STATUS_OK;
  const char *fault = isnan(*value)   ? "not a number"
                      : isinf(*value) ? "infinite"
                                      : "too large for single precision";
  error_describe(error, "%s: '%.*s' is %s at x = %g, y = %g, z = %g", formula->origin,
                 QUOTED(span_of(formula->text)), fault, position[0], position[1], position[2]);
  if (formula->uses[TIME]) error_describe(error, "%s, t = %g", error->message, time);
  return STATUS_BAD_INPUT;
}

double formula_of_operands(Formula *formula, const double *operands, double time) {
  return postfix_value(&formula->postfix, (double[]){0, 0, 0, time}, operands);
}

int formula_operand_count(const Formula *formula) { return formula->operand_count; }

void formula_log_positions(Formula *formula, Positions *log) { formula->log = log; }

void formulas_limit_to_single(Formula *owned) {
  for (Formula *formula = owned; formula; formula = formula->next) formula->is_single = true;
}

bool formula_varies_in_space(const Formula *formula) {
  return formula->uses[0] || formula->uses[1] || formula->uses[2];
}

bool formula_varies_along(const Formula *formula, int axis) { return formula->uses[axis]; }

bool formulas_vary_along(const Formula *owned, int axis) {
  while (owned && !owned->uses[axis]) owned = owned->next;
  return owned;
}

bool formula_varies_in_time(const Formula *formula) { return formula->uses[TIME]; }

bool formulas_vary_in_time(Formula *const vector[AXES]) {
  return vector[0]->uses[TIME] || vector[1]->uses[TIME] || vector[2]->uses[TIME];
}

#define COMPARING "<>=&|"

bool formula_compares(const Formula *formula) { return strpbrk(formula->text, COMPARING); }

// Comparisons bind less tightly than all else but ?:, so the outermost operators decide.
bool formula_is_comparison(const Formula *formula) {
  int depth = 0, outermost = MAX_NESTING + 1;
  bool compares = false, chooses = false;
  for (const char *at = formula->text; *at; at++) {
    depth += (*at == '(') - (*at == ')');
    if (*at == '(' || *at == ')' || depth > outermost) continue;
    if (depth < outermost) outermost = depth, compares = chooses = false;
    compares |= strchr(COMPARING, *at) != NULL;
    chooses |= *at == '?';
  }
  return compares && !chooses;
}

double formula_trial_time(int trial, double end) {
  static const double FRACTIONS[TRIAL_TIMES] = {0, 0.1234567, 0.618034, 0.987123};
  return trial > 0 ? FRACTIONS[trial] * end : 0;
}

bool formula_is_zero(const Formula *formula) {
  return formula->postfix.count == 1 && formula->postfix.ops->opcode == OP_NUMBER &&
         formula->postfix.ops->number == 0;
}

bool formulas_are_zero(Formula *const vector[AXES]) {
  return formula_is_zero(vector[0]) && formula_is_zero(vector[1]) && formula_is_zero(vector[2]);
}

const char *formula_origin(const Formula *formula) { return formula->origin; }
const char *formula_text(const Formula *formula) { return formula->text; }
