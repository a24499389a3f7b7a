#include "ini/quantity_names.h"

#include <ctype.h>

#include "base/files.h"
#include "case/parts.h"
#include "ini/input.h"

typedef enum { ALONE, WITH_AXIS, WITH_COMPONENT, WITH_SCALAR, WITH_VARIABLE } Suffix;

enum {
  SECTIONS = 1 << OF_SURFACE | 1 << OF_PART | 1 << OF_SLICE,
  ZONES = 1 << OF_ZONE,
  FLUID = 1 << OF_FLUID,
  PROBES = 1 << OF_PROBE,
  IMAGES = 1 << 16, // the surface of a voxel image
};

typedef struct {
  const char *stem;
  Suffix suffix;
  unsigned owners; // a bit for each OwnerKind that has it
} Word;

static const Word WORDS[] = {
    [MEASURE_AREA] = {"area", ALONE, SECTIONS},
    [MEASURE_FORCE] = {"force_", WITH_AXIS, SECTIONS},
    [MEASURE_PRESSURE_FORCE] = {"pressure_force_", WITH_AXIS, SECTIONS},
    [MEASURE_TORQUE] = {"torque_", WITH_AXIS, SECTIONS},
    [MEASURE_FRONTAL_AREA] = {"frontal_area_", WITH_AXIS, SECTIONS},
    [MEASURE_MEAN_PRESSURE] = {"mean_pressure", ALONE, SECTIONS},
    [MEASURE_TOTAL_PRESSURE] = {"total_pressure", ALONE, SECTIONS},
    [MEASURE_FLOW_RATE] = {"flow_rate", ALONE, SECTIONS | ZONES},
    [MEASURE_MEAN] = {"mean.", WITH_SCALAR, SECTIONS | FLUID | ZONES},
    [MEASURE_STD] = {"std.", WITH_SCALAR, SECTIONS | FLUID | ZONES},
    [MEASURE_MIN] = {"min.", WITH_SCALAR, SECTIONS | FLUID | ZONES},
    [MEASURE_MAX] = {"max.", WITH_SCALAR, SECTIONS | FLUID | ZONES},
    [MEASURE_FLOW] = {"flow.", WITH_SCALAR, SECTIONS},
    [MEASURE_VOLUME] = {"volume", ALONE, FLUID | ZONES},
    [MEASURE_MEAN_VELOCITY] = {"mean_", WITH_COMPONENT, FLUID | ZONES},
    [MEASURE_MAX_SPEED] = {"max_speed", ALONE, FLUID | ZONES},
    [MEASURE_DRIVING_ACCELERATION] = {"driving_acceleration_", WITH_AXIS, FLUID},
    [MEASURE_POROSITY] = {"porosity", ALONE, IMAGES},
    [MEASURE_CONNECTED_POROSITY] = {"connected_porosity", ALONE, IMAGES},
    [MEASURE_PERMEABILITY] = {"permeability", ALONE, IMAGES},
    [MEASURE_VARIABLE] = {"", WITH_VARIABLE, PROBES},
};

static const char *const KIND_NAMES[] = {[OF_SURFACE] = "a boundary or solid",
                                         [OF_PART] = "a part",
                                         [OF_SLICE] = "a slice",
                                         [OF_PROBE] = "a probe",
                                         [OF_ZONE] = "a zone",
                                         [OF_FLUID] = "the fluid"};

// Returns NULL after the last one.
static const char *suffix_name(const Case *config, Suffix suffix, int component) {
  static const char *const AXIS_WORDS[] = {"x", "y", "z"}, *const VARIABLES[] = {"u", "v", "w",
                                                                                 "p"};
  if (suffix == ALONE) return component == 0 ? "" : NULL;
  if (suffix == WITH_AXIS) return component < AXES ? AXIS_WORDS[component] : NULL;
  if (suffix == WITH_COMPONENT) return component < AXES ? VARIABLES[component] : NULL;
  if (suffix == WITH_VARIABLE && component < COUNT_OF(VARIABLES)) return VARIABLES[component];
  if (suffix == WITH_VARIABLE) component -= COUNT_OF(VARIABLES);
  return component < config->scalars.count ? config->scalars.items[component].name : NULL;
}

static int owner_count(const Case *config, OwnerKind kind) {
  return kind == OF_SURFACE ? config->surfaces.count
         : kind == OF_PART  ? case_part_count(config)
         : kind == OF_SLICE ? config->slices.count
         : kind == OF_PROBE ? config->probes.count
         : kind == OF_ZONE  ? config->zones.count
                            : 1;
}

const char *quantity_owner_name(const Case *config, ResultQuantity quantity) {
  const int n = quantity.owner;
  if (quantity.kind == OF_PART) {
    const Solid *solid = solid_of_part(config, n);
    return solid->shape.parts.items[n - solid->first_part].name;
  }
  return quantity.kind == OF_SURFACE  ? config->surfaces.items[n].name
         : quantity.kind == OF_SLICE  ? config->slices.items[n].name
         : quantity.kind == OF_PROBE  ? config->probes.items[n].name
         : quantity.kind == OF_ZONE   ? config->zones.items[n].region.name
         : quantity.kind == OF_RESULT ? config->results.items[n].name
                                      : "fluid";
}

#define FOR_EACH_OWNER(of, config)                                                                 \
  for (ResultQuantity of = {OF_SURFACE}; (of).kind <= OF_FLUID; (of).kind++)                       \
    for ((of).owner = 0; (of).owner < owner_count((config), (of).kind); (of).owner++)

static bool has_measure(const Case *config, ResultQuantity of) {
  if (WORDS[of.measure].owners != IMAGES) return WORDS[of.measure].owners >> of.kind & 1;
  return of.kind == OF_SURFACE && case_image(config) && case_image(config)->surface == of.owner;
}

// Sets the measure and the component of `of` to each that its owner has.
#define FOR_EACH_MEASURE(of, config)                                                               \
  for ((of).measure = 0; (int)(of).measure < COUNT_OF(WORDS); (of).measure++)                      \
    for ((of).component = 0; has_measure((config), (of)) &&                                        \
                             suffix_name((config), WORDS[(of).measure].suffix, (of).component);    \
         (of).component++)

static bool is_in_name(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

static bool take(Span *rest, const char *prefix) {
  const size_t length = strlen(prefix);
  if (length > rest->length || memcmp(rest->start, prefix, length) != 0) return false;
  *rest = span_between(rest->start + length, span_end(*rest));
  return true;
}

static bool take_name(Span *rest, const char *name) {
  if (take(rest, name)) return true;
  const char quote[] = {rest->length > 0 && rest->start[0] == '\'' ? '\'' : '"', '\0'};
  Span after = *rest;
  if (!take(&after, quote) || !take(&after, name) || !take(&after, quote)) return false;
  *rest = after;
  return true;
}

// The case's text has been normalised, so a name from another file must be too.
static bool take_part_name(Span *rest, const char *name) {
  if (take_name(rest, name)) return true;
  bool is_ascii = true;
  for (const char *at = name; *at; at++) is_ascii &= (unsigned char)*at <= SCHAR_MAX;
  if (is_ascii) return false;
  Arena scratch = {0};
  const Input *input = NULL;
  Error ignored;
  const bool is_taken = input_add(&input, name, &scratch, &ignored) == STATUS_OK &&
                        take_name(rest, input->plain.start);
  arena_release(&scratch);
  return is_taken;
}

// Returns the length of the owner's name with its dot, or 0 if the text does not begin with that.
// With `is_short`, only parts count, and they go without their solid's name.
static size_t owner_length(const Case *config, ResultQuantity of, Span text, bool is_short) {
  Span rest = text;
  const bool is_part = of.kind == OF_PART;
  if (is_short ? !is_part
               : is_part &&
                     !(take_name(&rest, solid_of_part(config, of.owner)->name) && take(&rest, ".")))
    return 0;
  const char *name = quantity_owner_name(config, of);
  return (is_part ? take_part_name : take_name)(&rest, name) && take(&rest, ".")
             ? text.length - rest.length
             : 0;
}

static size_t measure_length(const Case *config, ResultQuantity of, Span text) {
  const Word *word = &WORDS[of.measure];
  Span rest = text;
  if (!take(&rest, word->stem) ||
      !take_name(&rest, suffix_name(config, word->suffix, of.component)))
    return 0;
  const bool goes_on = rest.length > 0 && (is_in_name(rest.start[0]) || rest.start[0] == '.');
  return goes_on ? 0 : text.length - rest.length;
}

typedef struct {
  ResultQuantity quantity, rival; // a rival has the same name
  size_t length, rival_length;
  ResultQuantity owner; // the one with the longest name that the text begins with
  size_t owner_length;
} Match;

// A part is also filed under its normalised name.
static Status add_owner(QuantityNames *names, ResultQuantity of, Error *error) {
  const char *name = quantity_owner_name(names->config, of);
  const NamedItem item = {.kind = (int)of.kind, .number = of.owner};
  TRY(name_index_add(&names->owners, span_of(name), item, error));
  const Input *input = NULL;
  Error ignored;
  if (of.kind != OF_PART || input_add(&input, name, &names->owners.arena, &ignored) != STATUS_OK)
    return STATUS_OK;
  return name_index_add(&names->owners, span_of(input->plain.start), item, error);
}

static Status update_index(QuantityNames *names, Error *error) {
  if (!names->has_owners) FOR_EACH_OWNER(of, names->config) TRY(add_owner(names, of, error));
  names->has_owners = true;
  while (names->result_count + 1 < names->config->results.count)
    TRY(add_owner(names, (ResultQuantity){OF_RESULT, names->result_count++}, error));
  return STATUS_OK;
}

static int compare_owners(const void *one, const void *other) {
  const ResultQuantity *a = one, *b = other;
  return a->kind != b->kind ? ORDER_OF(a->kind, b->kind) : ORDER_OF(a->owner, b->owner);
}

static void add_candidates(QuantityNames *names, Span text) {
  for (const NamedItem *item = name_index_find(&names->owners, text); item; item = item->next)
    if (item->kind != OF_RESULT)
      LIST_ADD(&names->candidates, (ResultQuantity){(OwnerKind)item->kind, item->number});
}

// Lists in their order the owners whose names the text may begin with. A part's may follow its
// solid's.
static Status find_candidates(QuantityNames *names, Span text, Error *error) {
  TRY(update_index(names, error));
  names->candidates.count = 0;
  add_candidates(names, text);
  for (int64_t n = 0, count = names->candidates.count; n < count; n++) {
    const ResultQuantity of = names->candidates.items[n];
    const size_t length = of.kind == OF_SURFACE ? owner_length(names->config, of, text, false) : 0;
    if (length > 0) add_candidates(names, span_between(text.start + length, span_end(text)));
  }
  LIST_SORT(&names->candidates, compare_owners);
  return LIST_CHECK(&names->candidates, error);
}

static Match find_longest(const QuantityNames *names, Span text, bool is_short) {
  const Case *config = names->config;
  const ResultQuantity *candidates = names->candidates.items;
  Match match = {.length = 0};
  for (int64_t n = 0; n < names->candidates.count; n++) {
    ResultQuantity of = candidates[n];
    if (n > 0 && compare_owners(&of, &candidates[n - 1]) == 0) continue;
    const size_t before = owner_length(config, of, text, is_short);
    if (before == 0) continue;
    if (before > match.owner_length) match.owner = of, match.owner_length = before;
    FOR_EACH_MEASURE(of, config) {
      const size_t own =
          measure_length(config, of, (Span){text.start + before, text.length - before});
      if (own == 0 || before + own < match.length) continue;
      match.rival = match.quantity, match.rival_length = match.length;
      match.quantity = of, match.length = before + own;
    }
  }
  return match;
}

static Match find_match(const QuantityNames *names, Span text) {
  const Match full = find_longest(names, text, false);
  if (full.length > 0) return full;
  const Match brief = find_longest(names, text, true);
  return brief.length > 0 || full.owner_length == 0 ? brief : full;
}

// The beginning of the text, as far as it has the characters of a name or one of `others`.
static Span leading_word(Span text, const char *others) {
  size_t length = 0;
  while (length < text.length &&
         (is_in_name(text.start[length]) || strchr(others, text.start[length])))
    length++;
  return (Span){text.start, length};
}

static void list_measures(const Case *config, ResultQuantity of, Text *list) {
  FOR_EACH_MEASURE(of, config) {
    const Word *word = &WORDS[of.measure];
    if (of.component > 0 && word->suffix != WITH_VARIABLE) continue;
    text_append(list, "%s%s%s", list->length ? ", " : "", word->stem,
                suffix_name(config, word->suffix, of.component));
  }
}

// After a solid's name, a word with another after it may be meant as a part.
static Status refuse_part(const Solid *solid, Span rest, Error *error) {
  const bool is_quoted = rest.length > 0 && strchr("\"'", rest.start[0]);
  if (is_quoted) span_take_until(&rest, "\"'");
  const Span typed = span_take_until(&rest, is_quoted ? "\"'" : ".*/+()");
  if (!is_quoted && (rest.length == 0 || *span_end(typed) != '.')) return STATUS_OK;
  for (Measure measure = MEASURE_MEAN; measure <= MEASURE_FLOW; measure++)
    if (strncmp(typed.start, WORDS[measure].stem, typed.length + 1) == 0) return STATUS_OK;
  Suggestion suggestion = {.typed = typed};
  for (int n = 0; n < solid->shape.parts.count; n++)
    suggestion_offer(&suggestion, solid->shape.parts.items[n].name);
  if (suggestion.best)
    return FAIL(error, STATUS_BAD_INPUT, "%s has no part '%.*s'; did you mean '%s'?", solid->name,
                QUOTED(typed), suggestion.best);
  return FAIL(error, STATUS_BAD_INPUT,
              "%s has no part '%.*s'; --check lists the parts of a case without this result",
              solid->name, QUOTED(typed));
}

static Status refuse_measure(const Case *config, Span text, const Match *match, Error *error) {
  const Surface *surface =
      match->owner.kind == OF_SURFACE ? &config->surfaces.items[match->owner.owner] : NULL;
  if (surface && !surface->boundary && surface_part_count(surface) > 0)
    TRY(refuse_part(surface->solid, span_between(text.start + match->owner_length, span_end(text)),
                    error));
  const Span owner = {text.start, match->owner_length - 1};
  const Span typed = leading_word(span_between(span_end(owner) + 1, span_end(text)), ".");
  Suggestion suggestion = {.typed = typed};
  Path best = {""};
  ResultQuantity of = match->owner;
  FOR_EACH_MEASURE(of, config) {
    const Word *word = &WORDS[of.measure];
    const Path candidate =
        path_of("%s%s", word->stem, suffix_name(config, word->suffix, of.component));
    suggestion_offer(&suggestion, candidate.text);
    if (suggestion.best != candidate.text) continue;
    best = candidate;
    suggestion.best = best.text;
  }
  Text advice = {0};
  list_measures(config, of, &advice);
  if (config->scalars.count == 0 && span_find(typed, ".") < span_end(typed))
    text_append(&advice, "; the case has no [scalar]");
  else if (suggestion.best)
    text_append(&advice, "; did you mean '%.*s.%s'?", QUOTED_WHOLE(owner), best.text);
  error_describe(error, "%.*s has no quantity '%.*s', but only such as %s", QUOTED_WHOLE(owner),
                 QUOTED(typed), text_string(&advice));
  text_release(&advice);
  return STATUS_BAD_INPUT;
}

static Status refuse_owner(const Case *config, Span typed, Error *error) {
  Suggestion suggestion = {.typed = typed};
  FOR_EACH_OWNER(of, config) suggestion_offer(&suggestion, quantity_owner_name(config, of));
  error_describe(error, "no boundary, solid, part, slice or probe is called '%.*s'", QUOTED(typed));
  if (suggestion.best)
    error_describe(error, "%s; did you mean '%s'?", error->message, suggestion.best);
  return STATUS_BAD_INPUT;
}

// Returns the last patch that picks a part of the solid's file, or NULL. Unless `counts_where` is
// set, patches with a `where` are passed over.
static const Boundary *last_patch_on(const Case *config, const Solid *solid, int part,
                                     bool counts_where) {
  for (int n = config->boundaries.count - 1; n >= 0; n--) {
    const Boundary *patch = &config->boundaries.items[n];
    if (boundary_surface(config, patch)->solid == solid && patch_picks(patch, part) &&
        (counts_where || !patch->where))
      return patch;
  }
  return NULL;
}

// A part that is all of a patch stands for that patch. Inlets and outlets are not divided.
static Status follow_to_patch(const Case *config, ResultQuantity *of, Error *error) {
  const Solid *solid = solid_of_part(config, of->owner);
  const int part = of->owner - solid->first_part;
  const Boundary *patch = last_patch_on(config, solid, part, false);
  if (!patch) return STATUS_OK;
  bool is_all = patch == last_patch_on(config, solid, part, true);
  for (int other = 0; other < solid->shape.parts.count && is_all; other++)
    is_all = other == part || patch != last_patch_on(config, solid, other, false);
  if (is_all) of->kind = OF_SURFACE, of->owner = patch->surface;
  if (is_all || !boundary_is_permeable(patch)) return STATUS_OK;
  const Word *word = &WORDS[of->measure];
  return FAIL(error, STATUS_BAD_INPUT,
              "the part '%s' is an opening of [boundary %s], which is measured as a whole. Give "
              "the part a [boundary] of its own, or did you mean '%s.%s%s'?",
              quantity_owner_name(config, *of), patch->name, patch->name, word->stem,
              suffix_name(config, word->suffix, of->component));
}

static Status add_quantity(Case *config, ResultQuantity quantity, Span name, size_t *length,
                           Error *error) {
  if (quantity.kind == OF_PART) TRY(follow_to_patch(config, &quantity, error));
  if (quantity.kind == OF_ZONE && quantity.measure == MEASURE_FLOW_RATE &&
      !config->zones.items[quantity.owner].fan_curve)
    return FAIL(error, STATUS_BAD_INPUT,
                "of zones, only a fan has a flow_rate. Take that of a [slice] through %s",
                quantity_owner_name(config, quantity));
  quantity.name = arena_string(&config->arena, name.start, name.length, error);
  if (!quantity.name) return STATUS_SYSTEM;
  LIST_ADD(&config->quantities, quantity);
  *length = name.length;
  return LIST_CHECK(&config->quantities, error);
}

// A name that is near neither an owner's nor a result's is left to the formula's own message.
static Status read_plain_name(const QuantityNames *names, Span name, size_t *length, Error *error) {
  Case *config = names->config;
  for (const NamedItem *item = name_index_find(&names->owners, name); item; item = item->next)
    if (item->kind == OF_RESULT && span_equals(name, config->results.items[item->number].name))
      return add_quantity(config, (ResultQuantity){OF_RESULT, item->number}, name, length, error);
  Suggestion suggestion = {.typed = name};
  for (int n = 0; n + 1 < config->results.count; n++)
    suggestion_offer(&suggestion, config->results.items[n].name);
  FOR_EACH_OWNER(of, config) {
    if (!span_equals(name, quantity_owner_name(config, of))) continue;
    return FAIL(error, STATUS_BAD_INPUT, "say which quantity of %.*s, as in %.*s.%s", QUOTED(name),
                QUOTED(name),
                of.kind == OF_PROBE  ? "p"
                : of.kind >= OF_ZONE ? "max_speed"
                                     : "force_x");
  }
  if (!suggestion.best || suggestion.distance > 1) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "unknown name '%.*s'; did you mean the result '%s'?",
              QUOTED(name), suggestion.best);
}

Status quantity_read(void *names, Span text, const Constant *constants, size_t *length,
                     Error *error) {
  *length = 0;
  Case *config = ((QuantityNames *)names)->config;
  TRY(find_candidates(names, text, error));
  const Match match = find_match(names, text);
  const Span found = {text.start, match.length};
  const bool has_rival = match.length > 0 && match.rival_length == match.length;
  if (has_rival && match.rival.kind == OF_PART && match.quantity.kind == OF_PART)
    return FAIL(error, STATUS_BAD_INPUT,
                "several solids have such a part, so say which, as in %s.%.*s",
                solid_of_part(config, match.rival.owner)->name, QUOTED(found));
  if (has_rival)
    return FAIL(error, STATUS_BAD_INPUT, "'%.*s' could be of %s or of %s; rename one of them",
                QUOTED(found), KIND_NAMES[match.rival.kind], KIND_NAMES[match.quantity.kind]);
  if (match.length > 0) return add_quantity(config, match.quantity, found, length, error);
  const Span name = leading_word(text, ""), hyphenated = leading_word(text, "-");
  if (formula_number_length(text) > 0 && formula_number_length(text) >= name.length)
    return STATUS_OK;
  if (match.owner_length > 0) return refuse_measure(config, text, &match, error);
  if (strchr("\"'", text.start[0])) {
    Span rest = {text.start + 1, text.length - 1};
    return refuse_owner(config, span_take_until(&rest, "\"'"), error);
  }
  if (name.length == 0) return STATUS_OK;
  const bool is_known = constant_named(constants, name) || formula_is_built_in(name);
  if (name.length < text.length && *span_end(name) == '.') return refuse_owner(config, name, error);
  if (!is_known) TRY(read_plain_name(names, name, length, error));
  if (is_known || *length > 0 || hyphenated.length == text.length || *span_end(hyphenated) != '.')
    return STATUS_OK;
  return refuse_owner(config, hyphenated, error);
}

void quantity_names_release(QuantityNames *names) {
  name_index_release(&names->owners);
  free(names->candidates.items);
}
