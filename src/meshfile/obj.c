#include "meshfile/obj.h"

#include <inttypes.h>

#include "meshfile/polygon.h"

typedef struct {
  double at[AXES];
} ObjVertex;

typedef struct {
  Soup *soup;
  const char *next, *end;
  int64_t line;
  Span object;
  LIST_OF(ObjVertex) vertices;
  LIST_OF(PolygonCorner) corners; // of the present face
} Parser;

#define REFUSE(parser, format, ...)                                                                \
  FAIL((parser)->soup->error, STATUS_BAD_INPUT, "%s:%" PRId64 ": " format, (parser)->soup->path,   \
       (parser)->line, __VA_ARGS__)

static bool ends_line(char character) { return character == '\n' || character == '\r'; }

static Span take_rest_of_line(Parser *parser) {
  const char *start = parser->next;
  while (parser->next < parser->end && !ends_line(*parser->next)) parser->next++;
  return span_between(start, parser->next);
}

static void start_next_line(Parser *parser) {
  (void)take_rest_of_line(parser);
  if (parser->end - parser->next > 1 && memcmp(parser->next, "\r\n", 2) == 0) parser->next++;
  if (parser->next < parser->end) parser->next++;
  parser->line++;
}

// A backslash at the end of a line continues it.
static bool is_at_continuation(const Parser *parser) {
  if (parser->next == parser->end || *parser->next != '\\') return false;
  const char *after = parser->next + 1;
  while (after < parser->end && (*after == ' ' || *after == '\t')) after++;
  return after < parser->end && ends_line(*after);
}

// Returns an empty word at the end of the line, and at a comment.
static Span take_word(Parser *parser) {
  while (parser->next < parser->end && !ends_line(*parser->next)) {
    if (is_at_continuation(parser))
      start_next_line(parser);
    else if ((unsigned char)*parser->next <= ' ')
      parser->next++;
    else
      break;
  }
  const char *start = parser->next;
  while (parser->next < parser->end && (unsigned char)*parser->next > ' ' && *parser->next != '#' &&
         !is_at_continuation(parser))
    parser->next++;
  return span_between(start, parser->next);
}

// A weight or a colour may follow the coordinates.
static Status take_vertex(Parser *parser) {
  ObjVertex vertex;
  for (int axis = 0; axis < AXES; axis++) {
    const Span word = take_word(parser);
    if (!soup_read_coordinate(word, &vertex.at[axis]))
      return REFUSE(parser, "a vertex needs three numbers, but its %c is '%.*s'", AXIS_NAMES[axis],
                    QUOTED(word));
  }
  LIST_ADD(&parser->vertices, vertex);
  return LIST_CHECK(&parser->vertices, parser->soup->error);
}

// A corner is V, V/T, V//N or V/T/N. V counts from 1 or, if negative, back from the latest vertex.
static Status add_corner(Parser *parser, Span word) {
  char *end;
  const int64_t number = strtoll(word.start, &end, 10), count = parser->vertices.count;
  if (end == word.start || (end != span_end(word) && *end != '/'))
    return REFUSE(parser, "a face has '%.*s' in place of the number of a vertex", QUOTED(word));
  if (number == 0 || number > count || number < -count)
    return REFUSE(parser, "a face has vertex %" PRId64 ", but those so far are 1 to %" PRId64,
                  number, count);
  const double *at = parser->vertices.items[number > 0 ? number - 1 : count + number].at;
  LIST_ADD(&parser->corners, (PolygonCorner){{at[0], at[1], at[2]}});
  return LIST_CHECK(&parser->corners, parser->soup->error);
}

static Status take_face(Parser *parser) {
  parser->corners.count = 0;
  for (Span word; (word = take_word(parser)).length > 0;) TRY(add_corner(parser, word));
  const int64_t count = parser->corners.count;
  if (count < 3) return REFUSE(parser, "a face needs three vertices, but has %" PRId64, count);
  if (count > MAX_CONCAVE_CORNERS && !polygon_is_convex(parser->corners.items, count))
    return REFUSE(parser,
                  "a face that is not convex has more than %d vertices; export it as triangles",
                  MAX_CONCAVE_CORNERS);
  return polygon_add(parser->soup, parser->corners.items, count);
}

static Status take_statement(Parser *parser) {
  const Span word = take_word(parser);
  if (span_is_word(word, "v")) return take_vertex(parser);
  if (span_is_word(word, "f") || span_is_word(word, "fo")) return take_face(parser);
  if (span_is_word(word, "surf"))
    return REFUSE(parser, "%s cannot be read; export it as polygons", "a free-form surface");
  if (!span_is_word(word, "o") && !span_is_word(word, "g")) return STATUS_OK;
  const Span name = span_trimmed(take_rest_of_line(parser));
  if (span_is_word(word, "o")) parser->object = name;
  soup_name_part(parser->soup, name.length ? name : parser->object);
  return STATUS_OK;
}

bool obj_is_text(Span contents) {
  for (Parser parser = {.next = contents.start, .end = span_end(contents)};
       parser.next < parser.end; start_next_line(&parser))
    if (span_is_word(take_word(&parser), "v")) return true;
  return false;
}

Status obj_parse(Span contents, Soup *soup) {
  Parser parser = {soup, contents.start, span_end(contents), .line = 1, .object = span_of("")};
  Status status = STATUS_OK;
  for (; parser.next < parser.end && status == STATUS_OK; start_next_line(&parser))
    status = take_statement(&parser);
  free(parser.vertices.items);
  free(parser.corners.items);
  return status;
}
