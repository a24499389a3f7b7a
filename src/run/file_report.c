#include "run/file_report.h"

#include <inttypes.h>

#include "run/flat_ends.h"
#include "shapes/voxels.h"

// In metres, few things but buildings and terrain are this large, and in millimetres most are.
static const double LARGE = 10;

// A file that is this many times as large as the box is unlikely to be in the box's unit.
static const double TIMES_THE_BOX = 5;

typedef struct {
  int64_t triangles;
  double area;
  Bounds bounds;
} Extent;

static void include_triangle(Extent *extent, const Triangle *triangle) {
  double normal[AXES];
  triangle_normal(triangle->corner[0], triangle->corner[1], triangle->corner[2], normal);
  if (extent->triangles++ == 0) extent->bounds = bounds_empty();
  extent->area += 0.5 * sqrt(dot(normal, normal));
  for (int corner = 0; corner < 3; corner++)
    bounds_include(&extent->bounds, triangle->corner[corner]);
}

static void append_extent(const Extent *extent, Text *text) {
  const double *lo = extent->bounds.lo, *hi = extent->bounds.hi;
  text_append(text, ": %" PRId64 " triangle%s, area %g, from (%g, %g, %g) to (%g, %g, %g)\n",
              extent->triangles, extent->triangles == 1 ? "" : "s", extent->area, lo[0], lo[1],
              lo[2], hi[0], hi[1], hi[2]);
}

// A box that the user has sized to hold the solid shows that both have the same unit.
static void append_unit_hint(const Case *config, const Shape *shape, Bounds bounds, Text *text) {
  const double size = bounds_longest_side(&bounds);
  if (shape->scale != 1 || size < 1) return;
  if (size > TIMES_THE_BOX * grid_longest_side(&config->grid) ||
      (size >= LARGE && !shape->has_given_box))
    text_append(text, "#   Its size of %g suggests millimetres. " STL_SCALE_HINT "\n", size);
}

static void append_solid(const Case *config, const Solid *solid, Text *text) {
  const Shape *shape = &solid->shape;
  Extent whole = {0}, *parts = calloc((size_t)shape->parts.count + 1, sizeof *parts);
  text->out_of_memory |= !parts;
  if (!parts) return;
  for (int64_t n = 0; n < shape->triangle_count; n++) {
    include_triangle(&whole, &shape->triangles[n]);
    include_triangle(&parts[shape->triangles[n].part], &shape->triangles[n]);
  }
  text_append(text, "# solid %s", solid->name);
  append_extent(&whole, text);
  for (int n = 0; n < shape->parts.count; n++) {
    text_append(text, "#   part %s", shape->parts.items[n].name);
    append_extent(&parts[n], text);
  }
  if (shape->parts.count <= 1) flat_ends_append(config, solid, text);
  append_unit_hint(config, shape, whole.bounds, text);
  free(parts);
}

static void append_image(const Solid *solid, Text *text) {
  const Image *image = &solid->shape.image;
  const Bounds all = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
  text_append(text,
              "# solid %s: %" PRId64 " x %" PRId64 " x %" PRId64
              " voxels of %d bits, with a porosity of %.4g\n#   ",
              solid->name, image->voxels[0], image->voxels[1], image->voxels[2], image->depth,
              voxels_porosity(solid, &all));
  voxels_describe_values(solid, text);
  text_append(text, "\n");
}

void file_report_append(const Case *config, Text *text) {
  if (case_image(config)) append_image(case_image(config), text);
  for (int n = 0; n < config->solids.count; n++)
    if (config->solids.items[n].shape.triangles)
      append_solid(config, &config->solids.items[n], text);
}
