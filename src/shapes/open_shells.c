#include "shapes/open_shells.h"

#include <inttypes.h>

#include "case/keys.h"
#include "shapes/rims.h"

// Relative to a shell's area, a rim that encloses less than the first is a crack. Two that enclose
// more than the second are the ends of a tube, which is then up to five diameters long.
static const double CRACK = 0.02, TUBE_END = 0.05;

// The ends of a tube span this much of its bounds.
static const double UNBULGED = 0.9;

// A curved sheet that covers this much of the box's floor may be terrain that is a little too
// small.
static const double MOST_OF_THE_FLOOR = 0.5;

// Terrain lies below this fraction of the box's height, on average.
static const double LOW = 0.25;

typedef enum { ROLE_BODY, ROLE_SHEET, ROLE_FILLED } Role;

typedef struct {
  int64_t first, count; // of its facets
  const Rim *rims, *end_rim, *widest;
  Outline surface;
  bool is_sheet; // by its shape alone
  bool spans;    // whether it divides the box, or nearly so
  Role role;
  int face; // towards which it is filled
} Shell;

typedef struct {
  TriMesh *mesh;
  SheetFill fill;
  const Placement *placement;
  Rims rims;
  LIST_OF(Shell) shells; // the open ones
  int64_t vessel;        // of an inverted solid: the shell that takes the most of the box
  Bounds vessel_bounds;
  Text *notes;
  Error *error;
} Closer;

static const Facet *facets_of(const Closer *closer, const Shell *shell) {
  return &closer->mesh->facets.items[shell->first];
}

static bool shell_meets_box(const Closer *closer, const Shell *shell) {
  const Facet *first = facets_of(closer, shell);
  for (const Facet *facet = first; facet < first + shell->count; facet++) {
    const double *corners[3];
    for (int n = 0; n < 3; n++) corners[n] = trimesh_corner(closer->mesh, facet, n);
    if (placement_meets(closer->placement, corners, 3)) return true;
  }
  return false;
}

// The axis along which the widest rim encloses the most.
static int facing_axis(const Shell *shell) {
  const double *projected = shell->widest->outline.projected;
  return projected[2] >= fmax(projected[0], projected[1]) ? 2 : projected[1] >= projected[0];
}

// The face of the box that would be the floor if the shell were terrain, or NO_FACE. Without
// gravity, files have y or z as the vertical.
static int floor_under(const Placement *placement, const Shell *shell) {
  const int axis = facing_axis(shell);
  const int face = placement->floor != NO_FACE ? placement->floor : SIDES * (axis ? axis : 2);
  return face / SIDES == axis && !placement->is_flat[axis] && !placement->is_open[face] ? face
                                                                                        : NO_FACE;
}

static double height_above(const Placement *placement, int face, double coordinate) {
  const double lo = placement->box.lo[face / SIDES], hi = placement->box.hi[face / SIDES];
  return (face % SIDES ? hi - coordinate : coordinate - lo) / (hi - lo);
}

// How much of the box's section the widest rim surrounds. In 2D it counts as a square.
static double section_covered(const Placement *placement, const Shell *shell) {
  const int axis = facing_axis(shell);
  const Bounds *bounds = &shell->widest->outline.bounds;
  const int u = (axis + 1) % AXES, v = (axis + 2) % AXES;
  return placement_cover(placement, bounds, placement->is_flat[u] ? v : u) *
         placement_cover(placement, bounds, placement->is_flat[v] ? u : v);
}

// A cap that lies outside the box closes a body there, as under a building without a floor. But a
// valley whose rim is above the box is no body.
static bool spans_box(const Closer *closer, const Shell *shell) {
  const Placement *placement = closer->placement;
  const Rim *rim = shell->widest;
  const int floor = floor_under(placement, shell);
  const double covered = section_covered(placement, shell);
  if (rim->outline.area < CRACK * shell->surface.area || !shell_meets_box(closer, shell))
    return false;
  if (rim_meets_box(closer->mesh, rim, placement))
    return shell->is_sheet && floor != NO_FACE && covered > MOST_OF_THE_FLOOR &&
           !outline_is_plane(&shell->surface);
  if (outline_is_plane(&shell->surface)) {
    for (const Rim *hole = shell->rims; hole < shell->end_rim; hole++)
      if (hole->outline.area > 1e-6 * rim->outline.area &&
          rim_meets_box(closer->mesh, hole, placement))
        return false;
    return true;
  }
  if (rim_cap_meets_box(closer->mesh, rim, placement)) return true;
  return shell->is_sheet && covered == 1 &&
         (floor == NO_FACE || height_above(placement, floor, rim->centre[floor / SIDES]) > 0.5);
}

// A body that bulges between two holes, as a pot without a lid and a base does, is no tube.
static bool is_tube(const Closer *closer, const Shell *shell) {
  Bounds ends = bounds_empty();
  int count = 0;
  for (const Rim *rim = shell->rims; rim < shell->end_rim; rim++) {
    if (rim->is_mated || rim->outline.area < TUBE_END * shell->surface.area ||
        !rim_meets_box(closer->mesh, rim, closer->placement))
      continue;
    bounds_include(&ends, rim->outline.bounds.lo);
    bounds_include(&ends, rim->outline.bounds.hi);
    count++;
  }
  const Bounds *whole = &shell->surface.bounds;
  for (int axis = 0; axis < AXES; axis++)
    if (ends.hi[axis] - ends.lo[axis] < UNBULGED * (whole->hi[axis] - whole->lo[axis]))
      return false;
  return count == 2;
}

// In an inverted solid, a curved shell bounds the fluid unless it lies in the vessel.
static bool may_hold_fluid(const Closer *closer, const Shell *shell) {
  if (!closer->placement->is_inverted || outline_is_plane(&shell->surface)) return false;
  if (facets_of(closer, shell)->shell == closer->vessel) return true;
  const Bounds *own = &shell->surface.bounds, *vessel = &closer->vessel_bounds;
  double inside = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const double length = own->hi[axis] - own->lo[axis];
    const double shared =
        fmin(own->hi[axis], vessel->hi[axis]) - fmax(own->lo[axis], vessel->lo[axis]);
    inside *= length > 0 ? fmax(shared, 0) / length : shared >= 0;
  }
  return inside < (shell->is_sheet ? 0.5 : 0.99) && !shell->spans;
}

static bool has_cap_in_box(const Closer *closer, const Shell *shell) {
  for (const Rim *rim = shell->rims; rim < shell->end_rim; rim++)
    if (rim_cap_meets_box(closer->mesh, rim, closer->placement)) return true;
  return false;
}

// The mean height of the facets over the box's floor, as a fraction of the box's.
static double mean_height(const Closer *closer, const Shell *shell, int floor) {
  const Facet *first = facets_of(closer, shell);
  const int axis = floor / SIDES;
  double area = 0, volume = 0;
  for (const Facet *facet = first; facet < first + shell->count; facet++) {
    double normal[AXES], centre[AXES];
    const Bounds bounds = trimesh_bounds(closer->mesh, facet, 1);
    const double weight = placement_cover(closer->placement, &bounds, (axis + 1) % AXES) *
                          placement_cover(closer->placement, &bounds, (axis + 2) % AXES);
    trimesh_facet_normal(closer->mesh, facet, normal);
    trimesh_facet_centre(closer->mesh, facet, centre);
    if (normal[axis] == 0) continue;
    area += weight;
    volume += weight * clamp_coordinate(height_above(closer->placement, floor, centre[axis]), 0, 1);
  }
  return area > 0 ? volume / area : 1;
}

static Status refuse_side(const Closer *closer, const Shell *shell) {
  const double *lo = shell->surface.bounds.lo, *hi = shell->surface.bounds.hi;
  const char axis = AXIS_NAMES[facing_axis(shell)];
  return FAIL(closer->error, STATUS_BAD_INPUT,
              "has an open sheet from (%g, %g, %g) to (%g, %g, %g), which spans %s box, and either "
              "side of it may be solid. Set fill = %cmin or %cmax to make all on that side solid, "
              "or fill = none for a wall of no thickness with fluid on both sides",
              lo[0], lo[1], lo[2], hi[0], hi[1], hi[2],
              rim_meets_box(closer->mesh, shell->widest, closer->placement) ? "most of the" : "the",
              axis, axis);
}

// Only an uneven sheet that lies low over all of a closed floor is taken for the ground.
static Status fill_if_ground(Closer *closer, Shell *shell) {
  const int floor = floor_under(closer->placement, shell);
  if (floor == NO_FACE || outline_is_plane(&shell->surface) ||
      rim_meets_box(closer->mesh, shell->widest, closer->placement) ||
      mean_height(closer, shell, floor) > LOW)
    return refuse_side(closer, shell);
  shell->role = ROLE_FILLED;
  shell->face = floor;
  const char *name = face_name(floor / SIDES, floor % SIDES);
  text_append(closer->notes,
              "has an open sheet that spans the box. It is taken for the ground, and all on its %s "
              "side is solid. Set fill = %s to confirm this, or to another face, or to none\n",
              name, name);
  return STATUS_OK;
}

// `has_span` says whether any shell spans the box.
static Status choose_role(Closer *closer, Shell *shell, bool has_span) {
  const SheetFill fill = closer->fill;
  shell->role = ROLE_BODY;
  if (fill == FILL_CAP) return STATUS_OK;
  if (may_hold_fluid(closer, shell)) {
    if (!shell->spans || !shell->is_sheet || !has_cap_in_box(closer, shell) ||
        rim_meets_box(closer->mesh, shell->widest, closer->placement))
      return STATUS_OK;
    return FAIL(closer->error, STATUS_BAD_INPUT,
                "is an open sheet, which encloses no fluid. Leave out invert, and set fill to the "
                "face of the box on whose side all is solid");
  }
  if (fill >= FILL_FACES && (has_span ? shell->spans : shell->is_sheet)) {
    shell->role = ROLE_FILLED;
    shell->face = (int)(fill - FILL_FACES);
  } else if (fill == FILL_AUTO && shell->spans) {
    return fill_if_ground(closer, shell);
  } else if (fill == FILL_NONE || outline_is_plane(&shell->surface) ||
             facets_of(closer, shell)->is_two_sided || is_tube(closer, shell) ||
             (shell->is_sheet && !shell->widest->is_mated && has_cap_in_box(closer, shell))) {
    shell->role = ROLE_SHEET;
  }
  return STATUS_OK;
}

static double share_of_box(const Placement *placement, const Bounds *bounds) {
  return placement_cover(placement, bounds, 0) * placement_cover(placement, bounds, 1) *
         placement_cover(placement, bounds, 2);
}

// The facets and the rims are both sorted by shell.
static Status list_shells(Closer *closer) {
  const TriMesh *mesh = closer->mesh;
  const Rim *rim = closer->rims.list.items, *end_rim = rim + closer->rims.list.count;
  double most = -1;
  for (int64_t first = 0, count = 0; first < mesh->facets.count; first += count) {
    const Facet *facets = &mesh->facets.items[first];
    count = trimesh_shell_size(mesh, first);
    const Bounds bounds = trimesh_bounds(mesh, facets, count);
    if (share_of_box(closer->placement, &bounds) > most) {
      most = share_of_box(closer->placement, &bounds);
      closer->vessel = facets->shell;
      closer->vessel_bounds = bounds;
    }
    if (rim == end_rim || rim->shell != facets->shell) continue;
    Shell shell = {first, count, rim, .widest = rim, outline_of_facets(mesh, facets, count)};
    for (; rim < end_rim && rim->shell == facets->shell; rim++)
      if (rim->outline.area > shell.widest->outline.area) shell.widest = rim;
    shell.end_rim = rim;
    shell.is_sheet =
        facets->is_two_sided || outline_is_of_sheet(&shell.widest->outline, shell.surface.area);
    shell.spans = spans_box(closer, &shell);
    LIST_ADD(&closer->shells, shell);
  }
  return LIST_CHECK(&closer->shells, closer->error);
}

static void note_curved_sheets(const Closer *closer) {
  const Shell *largest = NULL;
  int64_t count = 0;
  for (int64_t n = 0; n < closer->shells.count && closer->fill != FILL_NONE; n++) {
    const Shell *shell = &closer->shells.items[n];
    if (shell->role != ROLE_SHEET || outline_is_plane(&shell->surface) ||
        facets_of(closer, shell)->is_two_sided)
      continue;
    if (count++ == 0 || shell->surface.area > largest->surface.area) largest = shell;
  }
  if (!largest) return;
  const double *lo = largest->surface.bounds.lo, *hi = largest->surface.bounds.hi;
  text_append(closer->notes,
              "has %" PRId64 " wide open shell%s, taken for %s of no thickness; the largest runs "
              "from (%g, %g, %g) to (%g, %g, %g). Set fill = none to confirm this, or fill = cap "
              "to close every shell\n",
              count, count > 1 ? "s" : "", count > 1 ? "walls" : "a wall", lo[0], lo[1], lo[2],
              hi[0], hi[1], hi[2]);
}

static Status check_fill(const Closer *closer) {
  if (closer->fill < FILL_FACES) return STATUS_OK;
  const int axis = (int)(closer->fill - FILL_FACES) / SIDES;
  if (closer->placement->is_periodic[axis] || closer->placement->is_flat[axis])
    return FAIL(closer->error, STATUS_BAD_INPUT, "cannot fill along %c, since that axis is %s",
                AXIS_NAMES[axis], closer->placement->is_flat[axis] ? "flat" : "periodic");
  for (const Shell *shell = closer->shells.items;
       shell < closer->shells.items + closer->shells.count; shell++) {
    if (shell->role != ROLE_FILLED) continue;
    if (shell->widest->outline.projected[axis] > 0.5 * CRACK * shell->widest->outline.area)
      return STATUS_OK;
    return FAIL(closer->error, STATUS_BAD_INPUT,
                "cannot fill along %c, since its sheet runs that way; it faces along %c",
                AXIS_NAMES[axis], AXIS_NAMES[facing_axis(shell)]);
  }
  return FAIL(closer->error, STATUS_BAD_INPUT, "has no open sheet to fill. Leave out fill");
}

static void close_shell(Closer *closer, const Shell *shell) {
  TriMesh *mesh = closer->mesh;
  for (int64_t n = 0; n < shell->count && shell->role == ROLE_SHEET; n++)
    mesh->facets.items[shell->first + n].kind = FACET_SHEET;
  for (const Rim *rim = shell->rims; rim < shell->end_rim && shell->role != ROLE_SHEET; rim++)
    if (shell->role == ROLE_FILLED && rim == shell->widest)
      rim_add_skirt(mesh, rim, closer->placement, shell->face, &shell->surface.bounds);
    else
      rim_add_cap(mesh, rim, closer->placement);
}

static Status close_all(Closer *closer) {
  TRY(trimesh_find_shells(closer->mesh, closer->error));
  TRY(rims_find(&closer->rims, closer->mesh, closer->error));
  TRY(list_shells(closer));
  bool has_span = false;
  for (int64_t n = 0; n < closer->shells.count; n++) has_span |= closer->shells.items[n].spans;
  for (int64_t n = 0; n < closer->shells.count; n++)
    TRY(choose_role(closer, &closer->shells.items[n], has_span));
  TRY(check_fill(closer));
  note_curved_sheets(closer);
  for (int64_t n = 0; n < closer->shells.count; n++) close_shell(closer, &closer->shells.items[n]);
  return closer->shells.count > 0 ? trimesh_finish(closer->mesh, closer->error) : STATUS_OK;
}

Status open_shells_close(TriMesh *mesh, SheetFill fill, const Placement *placement, Text *notes,
                         Error *error) {
  Closer closer = {mesh, fill, placement, .notes = notes, .error = error};
  const Status status = close_all(&closer);
  rims_release(&closer.rims);
  free(closer.shells.items);
  return status;
}
