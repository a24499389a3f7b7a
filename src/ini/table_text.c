#include "ini/table_text.h"

#include <ctype.h>
#include <stdlib.h>

#include "formula/formula.h"
#include "ini/document.h"

static const double LARGEST = 1e100;

enum { COLUMNS = 2, MAX_NUMBER_BYTES = 128 };
enum { POINT, COMMA, MARKS };

typedef struct {
  Span text;
  int number;
} NumberedLine;

// Where the file uses a point or a comma in a number.
typedef struct {
  NumberedLine first; // that number and its line, which is 0 if there is none
  bool is_decimal;    // whether any such number could not be a whole one with grouped thousands
} Mark;

typedef struct {
  const char *path;
  char separator; // 0 until the first row is found
  Mark marks[MARKS];
  bool has_bare_number;
  TableRow *rows;
  int64_t count;
  int direction; // the sign of the change from one argument to the next, once it is known
  Error *error;
} Parser;

// The cells of a line, without the empty ones and without words after the second.
typedef struct {
  Span first[COLUMNS];
  int count;
  Span wrong; // the first one that is no number, or an empty span
} Cells;

static bool parse_number(Span text, double *number) {
  char digits[MAX_NUMBER_BYTES] = "";
  if (text.length == 0 || text.length >= sizeof digits) return false;
  for (size_t n = 0; n < text.length; n++)
    digits[n] = (char)(text.start[n] == ','          ? '.'
                       : strchr("dD", text.start[n]) ? 'e'
                                                     : text.start[n]);
  const size_t sign = digits[0] == '+' || digits[0] == '-';
  *number = strtod(digits, NULL) + 0;
  return text.length > sign && sign + formula_number_length(span_of(digits + sign)) == text.length;
}

static Span take_cell(Span *rest, char separator) {
  const char *at = rest->start;
  for (bool is_quoted = false; at < span_end(*rest) && (is_quoted || *at != separator); at++)
    is_quoted ^= *at == '"';
  const Span cell = span_between(rest->start, at);
  *rest = span_between(at + (at < span_end(*rest)), span_end(*rest));
  return unquoted(span_trimmed(cell));
}

// The digits may also be the wide ones of East Asian text.
static bool begins_like_number(Span text) {
  const char *at = text.start;
  while (at < span_end(text) && strchr(" ,;\"'+-.", *at)) at++;
  if (span_end(text) - at >= 3 && memcmp(at, "\uff10", 3) >= 0 && memcmp(at, "\uff19", 3) <= 0)
    return true;
  return at < span_end(text) && isdigit((unsigned char)*at);
}

static Cells split_line(Span line, char separator) {
  Cells cells = {.count = 0};
  while (line.length > 0) {
    const Span cell = take_cell(&line, separator);
    double number;
    if (cell.length == 0 || (cells.count >= COLUMNS && !begins_like_number(cell))) continue;
    if (cells.count < COLUMNS) cells.first[cells.count] = cell;
    if (cells.wrong.length == 0 && !parse_number(cell, &number)) cells.wrong = cell;
    cells.count++;
  }
  return cells;
}

// The separator at which a line falls into several numbers, or 0.
static char separator_of(Span line) {
  for (const char *separator = ";, "; *separator; separator++) {
    const Cells cells = split_line(line, *separator);
    if (cells.count >= COLUMNS && cells.wrong.length == 0) return *separator;
  }
  return 0;
}

static bool may_be_damaged_row(Span line, char separator) {
  const Cells cells = split_line(line, separator);
  double value;
  return begins_like_number(line) ||
         (cells.count == COLUMNS && parse_number(cells.first[1], &value));
}

// A spreadsheet's error, such as #N/A or #DIV/0!, begins no comment.
static Span without_comment(Span line) {
  const Span comment = span_between(span_find(line, "#"), span_end(line));
  const Span word = span_between(comment.start, span_find(comment, " ,;\""));
  const bool is_error =
      span_equals(word, "#N/A") || (word.length > 2 && isupper((unsigned char)word.start[2]) &&
                                    strchr("!?", span_end(word)[-1]));
  return span_trimmed(is_error ? line : span_between(line.start, comment.start));
}

static bool is_blank(Span line) {
  for (size_t n = 0; n < line.length; n++)
    if (!strchr(" ,;\"", line.start[n])) return false;
  return true;
}

// Whether the mark could group thousands, as in 12,500.
static bool may_group(Span cell, const char *mark) {
  const char *first = cell.start + (strchr("+-", cell.start[0]) != NULL);
  return mark > first && mark - first <= 3 && *first != '0' && span_end(cell) - mark == 4 &&
         span_find(cell, "eEdD") == span_end(cell);
}

static void note_mark(Parser *parser, Span cell, int line) {
  const char *at = span_find(cell, ".,");
  parser->has_bare_number |= at == span_end(cell);
  if (at == span_end(cell)) return;
  Mark *mark = &parser->marks[*at == '.' ? POINT : COMMA];
  if (!mark->first.number) mark->first = (NumberedLine){cell, line};
  mark->is_decimal |= !may_group(cell, at);
}

// Where semicolons part the columns, a point may group thousands too.
static Status check_marks(const Parser *parser) {
  const Mark *point = &parser->marks[POINT], *comma = &parser->marks[COMMA];
  if (point->first.number && comma->first.number)
    return FAIL(parser->error, STATUS_BAD_INPUT,
                "%s:%d: '%.*s' has a comma, but '%.*s' on line %d has a point. Use one decimal "
                "mark, and no separator of thousands",
                parser->path, comma->first.number, QUOTED(comma->first.text),
                QUOTED(point->first.text), point->first.number);
  const Mark *mark =
      parser->separator == ';' && parser->has_bare_number && point->first.number ? point : comma;
  if (!mark->first.number || mark->is_decimal) return STATUS_OK;
  return FAIL(parser->error, STATUS_BAD_INPUT,
              "%s:%d: '%.*s' may have a decimal mark or a separator of thousands. Save the numbers "
              "without such separators, or with other than three decimals",
              parser->path, mark->first.number, QUOTED(mark->first.text));
}

static Status refuse_line(const Parser *parser, NumberedLine line) {
  const Cells cells = split_line(line.text, parser->separator);
  if (cells.wrong.length > 0)
    return FAIL(parser->error, STATUS_BAD_INPUT,
                "%s:%d: '%.*s' is not a number. A row has two, without units or separators of "
                "thousands, and with %s between them as in the first row; put # before other text",
                parser->path, line.number, QUOTED(cells.wrong),
                parser->separator == ';'   ? "a semicolon"
                : parser->separator == ',' ? "a comma"
                                           : "a tab or spaces");
  return FAIL(parser->error, STATUS_BAD_INPUT,
              "%s:%d: '%.*s' has %d number%s, but a table has two columns: the argument and the "
              "value%s",
              parser->path, line.number, QUOTED(line.text), cells.count,
              cells.count == 1 ? "" : "s",
              cells.count > COLUMNS && parser->separator == ','
                  ? ". With decimal commas, put a semicolon between them"
                  : "");
}

static Status check_order(Parser *parser, NumberedLine line, Span argument) {
  const TableRow *row = &parser->rows[parser->count];
  const int direction = ORDER_OF(row->argument, row[-1].argument);
  if (direction * parser->direction < 0)
    return FAIL(parser->error, STATUS_BAD_INPUT,
                "%s:%d: the first column must keep %s, but %.*s follows %.15g; sort the rows",
                parser->path, line.number, parser->direction > 0 ? "rising" : "falling",
                QUOTED(argument), row[-1].argument);
  if (direction == 0 && parser->count > 1 && row[-2].argument == row->argument)
    return FAIL(parser->error, STATUS_BAD_INPUT,
                "%s:%d: this is the third row with %.*s in the first column, and a jump takes only "
                "two. That column may need more digits, or the file a second column",
                parser->path, line.number, QUOTED(argument));
  if (direction != 0) parser->direction = direction;
  return STATUS_OK;
}

// A row that repeats the one before is dropped.
static Status add_row(Parser *parser, NumberedLine line) {
  const Cells cells = split_line(line.text, parser->separator);
  TableRow *row = &parser->rows[parser->count];
  if (cells.count != COLUMNS || !parse_number(cells.first[0], &row->argument) ||
      !parse_number(cells.first[1], &row->value))
    return refuse_line(parser, line);
  if (fmax(fabs(row->argument), fabs(row->value)) > LARGEST)
    return FAIL(parser->error, STATUS_BAD_INPUT, "%s:%d: '%.*s' has a number beyond %g",
                parser->path, line.number, QUOTED(line.text), LARGEST);
  for (int n = 0; n < COLUMNS; n++) note_mark(parser, cells.first[n], line.number);
  if (parser->count > 0 && row->argument == row[-1].argument && row->value == row[-1].value)
    return STATUS_OK;
  if (parser->count > 0 && check_order(parser, line, cells.first[0]) != STATUS_OK) {
    (void)check_marks(parser); // If the numbers may have been misread, that is the cause.
    return STATUS_BAD_INPUT;
  }
  parser->count++;
  return STATUS_OK;
}

// The lines above the first row are titles, unless the last of them seems to be a damaged row.
static Status parse_lines(Parser *parser, Span text) {
  NumberedLine title = {span_of(""), 0};
  for (int number = 1; text.length > 0; number++) {
    const NumberedLine line = {without_comment(span_take_line(&text)), number};
    if (is_blank(line.text)) continue;
    if (!parser->separator) {
      parser->separator = separator_of(line.text);
      if (parser->separator && may_be_damaged_row(title.text, parser->separator))
        return refuse_line(parser, title);
      title = line;
    }
    if (parser->separator) TRY(add_row(parser, line));
  }
  if (parser->direction != 0) return check_marks(parser);
  if (!parser->separator && begins_like_number(title.text))
    return FAIL(parser->error, STATUS_BAD_INPUT,
                "%s has no row of two plain numbers, with a comma, a semicolon, a tab or spaces "
                "between them; its line %d is '%.*s'",
                parser->path, title.number, QUOTED(title.text));
  return FAIL(parser->error, STATUS_BAD_INPUT,
              "%s needs at least two rows of two numbers, which differ in the first column",
              parser->path);
}

Status table_parse(Table *table, Span text, Arena *arena, Error *error) {
  Parser parser = {.path = table->file, .error = error};
  int64_t lines = 1;
  for (size_t n = 0; n < text.length; n++) lines += text.start[n] == '\n';
  TRY_ALLOC(arena, parser.rows, lines, error);
  TRY(parse_lines(&parser, text));
  for (int64_t n = 0; parser.direction < 0 && n < parser.count / 2; n++) {
    const TableRow row = parser.rows[n];
    parser.rows[n] = parser.rows[parser.count - 1 - n];
    parser.rows[parser.count - 1 - n] = row;
  }
  table->rows = parser.rows;
  table->count = parser.count;
  return STATUS_OK;
}
