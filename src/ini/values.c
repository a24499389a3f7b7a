#include "ini/values.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/files.h"
#include "ini/document.h"
#include "ini/typos.h"

enum { MAX_LIST_ITEMS = AXES };

typedef struct {
  Span items[MAX_LIST_ITEMS];
  int count; // it goes on counting past MAX_LIST_ITEMS
} List;

static const char *const SPACING_WORDS[] = {[SPACING_UNIFORM] = "uniform",
                                            [SPACING_TANH] = "tanh",
                                            [SPACING_TANH_MIN] = "tanh_min",
                                            [SPACING_TANH_MAX] = "tanh_max",
                                            [SPACING_FOCUS] = "focus",
                                            [SPACING_FILE] = "file",
                                            NULL};
static const int SPACING_NUMBERS[] = {
    [SPACING_UNIFORM] = 0,  [SPACING_TANH] = 1,  [SPACING_TANH_MIN] = 1,
    [SPACING_TANH_MAX] = 1, [SPACING_FOCUS] = 3, [SPACING_FILE] = 0};

static Span without_outer_brackets(Span text) {
  if (text.length < 2 || !strchr("([", text.start[0])) return text;
  const Span inner = {text.start + 1, text.length - 1};
  const char *closing = find_outside_brackets(inner, text.start[0] == '(' ? ")" : "]");
  return closing + 1 == span_end(text) ? span_trimmed(span_between(inner.start, closing)) : text;
}

// A list is split at its commas outside brackets or, if it has none, at spaces.
typedef struct {
  Span rest;
  const char *separator;
  bool has_more;
} Splitter;

static Splitter start_list(Span text) {
  text = without_outer_brackets(text);
  return (Splitter){text, find_outside_brackets(text, ",") < span_end(text) ? "," : " ",
                    text.length > 0};
}

static Span take_item(Splitter *splitter) {
  const Span text = splitter->rest;
  const char *end = find_outside_brackets(text, splitter->separator);
  splitter->has_more = end < span_end(text);
  if (splitter->has_more) splitter->rest = span_trimmed(span_between(end + 1, span_end(text)));
  return unquoted(span_trimmed(span_between(text.start, end)));
}

static List split_list(Span text) {
  List list = {.count = 0};
  for (Splitter splitter = start_list(text); splitter.has_more; list.count++) {
    const Span item = take_item(&splitter);
    if (list.count < MAX_LIST_ITEMS) list.items[list.count] = item;
  }
  return list;
}

// If a rejected value seems to have a unit, that becomes the message. An empty message means that a
// faulty constant was the cause, which has been reported already.
static Status hint_at_units(Status status, Span text, bool is_list, const ValueContext *context,
                            Error *error) {
  if (status != STATUS_BAD_INPUT || !error->message[0]) return status;
  const bool is_space_separated = is_list && *start_list(text).separator == ' ';
  TRY(refuse_units(text, is_space_separated, context->scope.constants, error));
  return status;
}

// In "1,2,1 m" the unit, and not a decimal comma, explains the mix of commas and spaces.
static Status check_commas(Span text, const ValueContext *context, Error *error) {
  const Status status = context->must_match_stored ? STATUS_OK : refuse_decimal_commas(text, error);
  if (status != STATUS_OK) TRY(refuse_units(text, true, context->scope.constants, error));
  return status;
}

static Status compile(Formula **formula, Span text, const ValueContext *context,
                      const FormulaScope *scope, Error *error) {
  const Status status = formula_compile(formula, text, context->origin, scope, error);
  return hint_at_units(status, text, false, context, error);
}

static Status parse_number(Span text, const ValueContext *context, double *number, Error *error) {
  FormulaScope scope = context->scope;
  scope.allows_space = scope.allows_time = false;
  Formula *formula;
  TRY(compile(&formula, text, context, &scope, error));
  return formula_evaluate(formula, (double[AXES]){0}, 0, number, error);
}

static Status check_range(const Range *range, double number, Error *error) {
  if (!range || (range->open ? number > range->least && number < range->most
                             : number >= range->least && number <= range->most))
    return STATUS_OK;
  if (isinf(range->most))
    return FAIL(error, STATUS_BAD_INPUT, "%.12g is out of range: it must be %s %g", number,
                range->open ? "above" : "at least", range->least);
  return FAIL(error, STATUS_BAD_INPUT, "%.12g is out of range: it must be %s %.12g %s %.12g",
              number, range->open ? "above" : "from", range->least,
              range->open ? "and below" : "to", range->most);
}

static Status parse_item(const Key *key, Span text, const ValueContext *context, void *value,
                         int item, Error *error) {
  if (key->type == VALUE_FORMULA)
    return compile((Formula **)value + item, text, context, &context->scope, error);
  const bool is_auto = key->allows_auto && span_is_word(text, "auto");
  const Range *range = is_auto ? NULL : key->range;
  double number = key->type == VALUE_NUMBER ? NAN : 0;
  if (!is_auto) TRY(parse_number(text, context, &number, error));
  if (key->type == VALUE_NUMBER) {
    ((double *)value)[item] = number;
    return check_range(range, number, error);
  }
  if (fabs(number - round(number)) > 1e-12 * fabs(number)) // A formula may round a little.
    return FAIL(error, STATUS_BAD_INPUT, "%.12g is not a whole number", number);
  TRY(check_range(range, round(number), error));
  ((int64_t *)value)[item] = llround(number);
  return STATUS_OK;
}

static Status refuse_count(Span text, int count, Error *error) {
  return FAIL(error, STATUS_BAD_INPUT, "'%.*s' has %d value%s, but x, y and z need three%s",
              QUOTED(text), count, count == 1 ? "" : "s",
              span_find(text, ",") < span_end(text) ? "; write decimals with a point"
              : count > AXES ? "; put commas between formulas that hold spaces"
                             : "");
}

static Status parse_items(const Key *key, Span text, const ValueContext *context, void *value,
                          Error *error) {
  TRY(check_commas(text, context, error));
  if (!key->is_vector) return parse_item(key, text, context, value, 0, error);
  const List list = split_list(text);
  for (int axis = 0; axis < AXES && key->allows_one && list.count == 1; axis++)
    TRY(parse_item(key, text, context, value, axis, error));
  if (key->allows_one && list.count == 1) return STATUS_OK;
  if (list.count != AXES)
    return hint_at_units(refuse_count(text, list.count, error), text, true, context, error);
  for (int axis = 0; axis < AXES; axis++)
    TRY(parse_item(key, list.items[axis], context, value, axis, error));
  return STATUS_OK;
}

// The names of two scalars may differ only in their letter case.
static Status parse_word(const char *const *words, Span text, int *choice, Error *error) {
  for (*choice = 0; words[*choice]; (*choice)++)
    if (span_equals(text, words[*choice])) return STATUS_OK;
  for (*choice = 0; words[*choice]; (*choice)++)
    if (span_is_word(text, words[*choice])) return STATUS_OK;
  *choice = 0;
  Suggestion suggestion = {.typed = text};
  Text message = {0};
  text_append(&message, "'%.*s' is not one of", QUOTED(text));
  for (const char *const *word = words; *word; word++) {
    text_append(&message, "%s %s", word > words ? "," : "", *word);
    suggestion_offer(&suggestion, *word);
  }
  if (suggestion.best) text_append(&message, "; did you mean '%s'?", suggestion.best);
  error_describe(error, "%s", text_string(&message));
  text_release(&message);
  return STATUS_BAD_INPUT;
}

static Status parse_set(const Key *key, Span text, bool *chosen, Error *error) {
  for (int n = 0; key->words[n]; n++) chosen[n] = false;
  if (!key->is_required && span_is_word(text, "none")) return STATUS_OK;
  Splitter splitter = start_list(text);
  if (!splitter.has_more) return FAIL(error, STATUS_BAD_INPUT, "a value is missing");
  while (splitter.has_more) {
    int choice;
    TRY(parse_word(key->words, take_item(&splitter), &choice, error));
    if (chosen[choice])
      return FAIL(error, STATUS_BAD_INPUT, "%s is listed twice", key->words[choice]);
    chosen[choice] = true;
  }
  return STATUS_OK;
}

static Status parse_path(Span text, const ValueContext *context, const char **path, Error *error) {
  text = unquoted(text);
  if (text.length == 0) return FAIL(error, STATUS_BAD_INPUT, "a path is missing");
  text = input_as_typed(context->inputs, text);
  const Path whole = text.start[0] == '/' || strcmp(context->folder, ".") == 0
                         ? path_of("%.*s", QUOTED_WHOLE(text))
                         : path_of("%s/%.*s", context->folder, QUOTED_WHOLE(text));
  *path = arena_string(context->scope.arena, whole.text, strlen(whole.text), error);
  return *path ? STATUS_OK : STATUS_SYSTEM;
}

static Status parse_name(Span text, const ValueContext *context, const char **name, Error *error) {
  text = unquoted(text);
  if (text.length == 0) return FAIL(error, STATUS_BAD_INPUT, "a name is missing");
  text = input_as_typed(context->inputs, text);
  *name = arena_string(context->scope.arena, text.start, text.length, error);
  return *name ? STATUS_OK : STATUS_SYSTEM;
}

static Status parse_spacing(Span text, const ValueContext *context, Spacing *spacing,
                            Error *error) {
  const Span word = span_between(text.start, span_find(text, " ,("));
  Span rest = span_trimmed(span_between(span_end(word), span_end(text)));
  if (rest.length > 0 && rest.start[0] == ',')
    rest = span_trimmed((Span){rest.start + 1, rest.length - 1});
  int kind;
  TRY(parse_word(SPACING_WORDS, word, &kind, error));
  *spacing = (Spacing){.kind = (SpacingKind)kind};
  if (kind == SPACING_FILE) return parse_path(rest, context, &spacing->path, error);
  const int wanted = SPACING_NUMBERS[kind];
  TRY(refuse_semicolons(rest, error));
  TRY(check_commas(rest, context, error));
  const List list = wanted == 1 && rest.length > 0 ? (List){{rest}, 1} : split_list(rest);
  if (list.count != wanted) {
    error_describe(error, "%s takes %s", SPACING_WORDS[kind],
                   wanted == 0   ? "no numbers"
                   : wanted == 1 ? "one number, the strength of the stretching"
                                 : "three numbers: FROM TO N");
    return hint_at_units(STATUS_BAD_INPUT, rest, true, context, error);
  }
  for (int n = 0; n < wanted; n++)
    TRY(parse_number(list.items[n], context, &spacing->numbers[n], error));
  return STATUS_OK;
}

static Status parse_by_type(const Key *key, Span text, const ValueContext *context, void *value,
                            Error *error) {
  if (text.length == 0) return FAIL(error, STATUS_BAD_INPUT, "a value is missing");
  if (key->type == VALUE_NAME) return parse_name(text, context, value, error);
  if (context->scope.read_operand &&
      span_find(text, "\"'") < span_end(text)) // A name may be any text.
    return formula_compile(value, text, context->origin, &context->scope, error);
  if (key->type != VALUE_PATH && key->type != VALUE_SPACING) TRY(refuse_semicolons(text, error));
  if (key->synonym[0] && span_is_word(text, key->synonym[0])) text = span_of(key->synonym[1]);
  switch (key->type) {
  case VALUE_CHOICE: return parse_word(key->words, text, value, error);
  case VALUE_SET: return parse_set(key, text, value, error);
  case VALUE_SPACING: return parse_spacing(text, context, value, error);
  case VALUE_PATH: return parse_path(text, context, value, error);
  default: return parse_items(key, text, context, value, error);
  }
}

// Whether the text after a semicolon could be meant as part of the value: if the value lacks items
// or a closing bracket, or is a condition, as in "x > 0; y > 0".
static bool may_continue(const Key *key, Span text, const void *value, Status status,
                         Span comment) {
  if (key->type == VALUE_FORMULA && !key->is_vector && status == STATUS_OK)
    return formula_is_comparison(*(Formula *const *)value) && comment.start == span_end(text);
  if (status == STATUS_OK) return false;
  return key->is_vector || key->type == VALUE_SPACING || span_find(text, "(") < span_end(text);
}

Status value_parse(const Key *key, Span text, const ValueContext *context, void *value,
                   Error *error) {
  const Status status = parse_by_type(key, text, context, value, error);
  const Span comment = context->comment;
  if (status == STATUS_SYSTEM || comment.length == 0 || comment.start[0] != ';') return status;
  if (status == STATUS_OK && context->must_match_stored) return STATUS_OK;
  if (key->type == VALUE_SET && status == STATUS_OK)
    return refuse_words_in_comment(comment, key->words, value, error);
  if (may_continue(key, text, value, status, comment))
    TRY(refuse_formula_in_comment(comment, context->scope.constants, error));
  return status;
}

// A path that --set gave is relative to the working directory, and need not begin with the folder.
static void append_path(const char *path, const char *folder, Text *text) {
  const size_t length = strlen(folder);
  const bool is_inside = strncmp(path, folder, length) == 0 && path[length] == '/' &&
                         path[length + 1] != '/' && path[length + 1] != '\0';
  const char quote = strchr(path, '"') ? '\'' : '"';
  Path start = {""};
  if (!is_inside && path[0] != '/' && strcmp(folder, ".") != 0 &&
      !getcwd(start.text, sizeof start.text))
    start = path_of("%s", "");
  text_append(text, "%c%s%s%s%c", quote, start.text, start.text[0] ? "/" : "",
              is_inside ? path + length + 1 : path, quote);
}

static void append_set(const Key *key, const bool *chosen, Text *text) {
  int count = 0;
  for (int n = 0; key->words[n]; n++)
    if (chosen[n]) text_append(text, "%s%s", count++ ? " " : "", key->words[n]);
  if (count == 0) text_append(text, "none");
}

static void append_spacing(const Spacing *spacing, const char *folder, Text *text) {
  text_append(text, "%s", SPACING_WORDS[spacing->kind]);
  for (int n = 0; n < SPACING_NUMBERS[spacing->kind]; n++) {
    text_append(text, " ");
    text_append_number(text, spacing->numbers[n]);
  }
  if (spacing->kind != SPACING_FILE) return;
  text_append(text, " ");
  append_path(spacing->path, folder, text);
}

static bool is_auto_item(const Key *key, const void *value, int item) {
  return key->allows_auto && (key->type == VALUE_NUMBER ? isnan(((const double *)value)[item])
                                                        : ((const int64_t *)value)[item] == 0);
}

void value_append(const Key *key, const void *value, const char *folder, Text *text) {
  for (int item = 0; item < (key->is_vector ? AXES : 1); item++) {
    if (item > 0) text_append(text, key->type == VALUE_FORMULA ? ", " : " ");
    if (is_auto_item(key, value, item)) {
      text_append(text, "auto");
      continue;
    }
    switch (key->type) {
    case VALUE_NUMBER: text_append_number(text, ((const double *)value)[item]); break;
    case VALUE_INTEGER: text_append(text, "%" PRId64, ((const int64_t *)value)[item]); break;
    case VALUE_FORMULA:
      text_append(text, "%s", formula_text(((Formula *const *)value)[item]));
      break;
    case VALUE_CHOICE: text_append(text, "%s", key->words[*(const int *)value]); break;
    case VALUE_SET: append_set(key, value, text); break;
    case VALUE_SPACING: append_spacing(value, folder, text); break;
    case VALUE_NAME: append_path(*(const char *const *)value, ".", text); break;
    case VALUE_PATH: append_path(*(const char *const *)value, folder, text); break;
    }
  }
}
