#include "ini/typos.h"

#include <ctype.h>
#include <limits.h>

static bool is_digit(char character) { return isdigit((unsigned char)character); }

// Bytes beyond ASCII count as letters, for the degree and micro signs.
static bool is_letter(char character) {
  return isalpha((unsigned char)character) || character == '_' || character == '%' ||
         (unsigned char)character > SCHAR_MAX;
}

static bool is_in_word(char character) {
  return is_letter(character) || is_digit(character) || character == '.';
}

const char *find_outside_brackets(Span text, const char *characters) {
  const char *at = text.start;
  for (int depth = 0; at < span_end(text) && (depth > 0 || !strchr(characters, *at)); at++)
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
  return at;
}

// A decimal comma has whole numbers on both sides, and perhaps an exponent after them.
static bool may_be_decimal_comma(Span text, const char *comma) {
  const char *first = comma, *last = comma + 1;
  while (first > text.start && is_digit(first[-1])) first--;
  while (last < span_end(text) && is_digit(*last)) last++;
  return first < comma && last > comma + 1 && (first == text.start || !is_in_word(first[-1])) &&
         (last == span_end(text) || *last != '.');
}

// A space separates two values if it is beside a comma, or stands between the end of one value and
// the start of another. It does in "1 -2", but not in "1 - 2".
static bool separates_values(Span text, const char *space) {
  const Span before = span_trimmed(span_between(text.start, space));
  const Span after = span_between(space + 1, span_end(text));
  if (after.length == 0 || after.start[0] == ' ' || before.length == 0) return false;
  const char last = span_end(before)[-1], next = after.start[0];
  const bool is_sign = strchr("+-", next) && after.length > 1 && after.start[1] != ' ';
  return last == ',' || next == ',' ||
         ((is_in_word(last) || last == ')') && (is_in_word(next) || is_sign));
}

// A leading zero, as in "1,05,2", gives a decimal comma away too.
static bool list_has_decimal_comma(Span list) {
  bool has_comma = false, has_other_separator = false;
  for (const char *at = find_outside_brackets(list, ", "); at < span_end(list);
       at = find_outside_brackets(span_between(at + 1, span_end(list)), ", ")) {
    if (*at == ' ') has_other_separator |= separates_values(list, at);
    if (*at == ' ' || !may_be_decimal_comma(list, at)) continue;
    if (at[1] == '0' && at + 2 < span_end(list) && is_digit(at[2])) return true;
    has_comma = true;
  }
  return has_comma && has_other_separator;
}

// A formula with deeper brackets is refused anyway.
enum { DEEPEST_BRACKETS = 201 };

static bool has_decimal_comma(Span text) {
  int depth = 0;
  for (const char *at = text.start; at < span_end(text) && depth <= DEEPEST_BRACKETS; at++) {
    if (strchr(")]", *at) && depth > 0) depth--;
    if (!strchr("([", *at)) continue;
    depth++;
    const Span rest = span_between(at + 1, span_end(text));
    if (list_has_decimal_comma(span_between(rest.start, find_outside_brackets(rest, ")]"))))
      return true;
  }
  return list_has_decimal_comma(text);
}

Status refuse_decimal_commas(Span text, Error *error) {
  if (!has_decimal_comma(text)) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "'%.*s' seems to have a decimal comma; write decimals with a point, or put a space "
              "after each comma that parts two values",
              QUOTED(text));
}

// Takes a number, a word or else one character off `rest`, and the spaces after it.
static Span take_token(Span *rest) {
  size_t length = formula_number_length(*rest);
  if (length == 0 && is_letter(rest->start[0]))
    while (length < rest->length && is_in_word(rest->start[length])) length++;
  const Span token = {rest->start, length ? length : 1};
  *rest = span_trimmed(span_between(span_end(token), span_end(*rest)));
  return token;
}

static bool is_known_name(Span word, const Constant *constants) {
  return constant_named(constants, word) || formula_is_built_in(word);
}

// `rest` follows a number. A unit may stand in brackets, as in 2 [m], or be an inverse, as 1/K is.
static bool begins_with_unit(Span rest, bool may_be_value, const Constant *constants) {
  if (rest.length > 1 && strchr("([", rest.start[0])) take_token(&rest);
  if (rest.length > 2 && strncmp(rest.start, "1/", 2) == 0)
    rest = span_between(rest.start + 2, span_end(rest));
  if (rest.length == 0 || !is_letter(rest.start[0])) return false;
  const Span word = take_token(&rest);
  if (word.start[0] == 'x') return false; // As in 16x16x16.
  if (span_equals(word, "min")) return rest.length == 0 || rest.start[0] != '(';
  return !formula_is_built_in(word) && !(may_be_value && is_known_name(word, constants));
}

Status refuse_units(Span text, bool is_space_separated, const Constant *constants, Error *error) {
  for (Span rest = text; rest.length > 0;) {
    const Span token = take_token(&rest);
    const bool may_be_value = is_space_separated && rest.start > span_end(token);
    const bool ends_number = formula_number_length(token) > 0 || strchr(")]", token.start[0]);
    if (!ends_number || !begins_with_unit(rest, may_be_value, constants)) continue;
    return FAIL(error, STATUS_BAD_INPUT,
                "'%.*s' looks like a unit. Write numbers without units, all in one consistent "
                "system such as SI; a product needs *",
                QUOTED(span_between(rest.start, span_find(rest, " ,"))));
  }
  return STATUS_OK;
}

// Returns the text from the first semicolon to the next semicolon or #.
static Span first_part(Span comment) {
  span_take_until(&comment, ";");
  return span_trimmed(span_take_until(&comment, ";#"));
}

static Status refuse_comment(Span comment, Error *error) {
  return FAIL(error, STATUS_BAD_INPUT,
              "a semicolon begins a comment, so '%.*s' would be ignored. Put commas between "
              "values, or begin the comment with #",
              QUOTED(comment));
}

// Whether `typed` is one of the words, and not chosen yet. With `may_be_misspelt`, a close match
// counts.
static bool is_new_word(Span typed, const char *const *words, const bool *chosen,
                        bool may_be_misspelt) {
  Suggestion suggestion = {.typed = typed};
  for (int n = 0; words[n]; n++) {
    if (span_is_word(typed, words[n]) && !chosen[n]) return true;
    if (!chosen[n]) suggestion_offer(&suggestion, words[n]);
  }
  return may_be_misspelt && suggestion.best;
}

// Without a space on either side of the semicolon, the first word decides. Otherwise all must be
// new words of the list, so that "z ; x and y have walls" is a comment.
Status refuse_words_in_comment(Span comment, const char *const *words, const bool *chosen,
                               Error *error) {
  Span rest = first_part(comment);
  if (rest.length == 0) return STATUS_OK;
  const bool is_joined = comment.start[-1] != ' ' && comment.start[1] != ' ';
  while (rest.length > 0) {
    const Span word = span_take_until(&rest, " ,)]");
    if (word.length > 0 && !is_new_word(word, words, chosen, is_joined)) return STATUS_OK;
    if (is_joined) break;
  }
  return refuse_comment(comment, error);
}

Status refuse_formula_in_comment(Span comment, const Constant *constants, Error *error) {
  Span rest = first_part(comment);
  if (rest.length == 0) return STATUS_OK;
  while (rest.length > 0) {
    const Span token = take_token(&rest);
    if (is_letter(token.start[0]) && !is_known_name(token, constants)) return STATUS_OK;
  }
  return refuse_comment(comment, error);
}

Status refuse_semicolons(Span text, Error *error) {
  if (span_find(text, ";") == span_end(text)) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "'%.*s' has a semicolon; put commas between values, and write decimals with a point",
              QUOTED(text));
}
