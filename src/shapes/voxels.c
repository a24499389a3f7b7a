#include "shapes/voxels.h"

#include <inttypes.h>

// The end slices of a periodic image differ in at most this many times as many voxels as the two
// most different neighbours do.
enum { SEAM_FACTOR = 2 };

int64_t voxel_at(const Shape *shape, int axis, double coordinate) {
  const double index = floor((coordinate - shape->translate[axis]) / shape->voxel_size);
  return (int64_t)clamp_coordinate(index, -1, (double)image_extent(&shape->image, axis));
}

// The voxels beyond those that are looked at count as empty, so entries and exits come in pairs.
Status voxels_intersect(const Shape *shape, Ray ray, RayHits *hits, Error *error) {
  const Image *image = &shape->image;
  const int axis = ray.axis;
  int64_t at[AXES];
  for (int n = 0; n < AXES; n++) at[n] = image_index(image, n, voxel_at(shape, n, ray.through[n]));
  const int64_t end = voxel_at(shape, axis, ray.to) + 2;
  bool was_set = false;
  for (int64_t index = voxel_at(shape, axis, ray.from) - 1; index <= end; index++) {
    at[axis] = index < end ? image_index(image, axis, index) : -1;
    if (image_is_set(image, at) == was_set) continue;
    was_set = !was_set;
    RayHit hit = {.at = shape->translate[axis] + (double)index * shape->voxel_size,
                  .change = was_set ? 1 : -1};
    hit.normal[axis] = 1;
    LIST_ADD(hits, hit);
  }
  return LIST_CHECK(hits, error);
}

// The bits of a row's word that belong to the voxels from `lo` up to `hi`.
static uint64_t mask_of(int64_t word, int64_t lo, int64_t hi) {
  const int64_t first = max_int(lo - word * VOXELS_IN_A_WORD, 0);
  const int64_t end = min_int(hi - word * VOXELS_IN_A_WORD, VOXELS_IN_A_WORD);
  return end > first ? UINT64_MAX >> (VOXELS_IN_A_WORD - (end - first)) << first : 0;
}

double voxels_porosity(const Solid *solid, const Bounds *within) {
  const Shape *shape = &solid->shape;
  const Image *image = &shape->image;
  Box voxels;
  for (int axis = 0; axis < AXES; axis++) {
    const double half = 0.5 * shape->voxel_size;
    voxels.lo[axis] = max_int(voxel_at(shape, axis, within->lo[axis] + half), 0);
    voxels.hi[axis] = min_int(voxel_at(shape, axis, within->hi[axis] + half), image->voxels[axis]);
  }
  const Box words = box_with_range(voxels, 0, 0, image_row_words(image));
  int64_t set = 0;
  FOR_EACH_CELL(at, words)
    set += __builtin_popcountll(image_row(image, at[1], at[2])[at[0]] &
                                mask_of(at[0], voxels.lo[0], voxels.hi[0]));
  const int64_t count = box_cells(voxels);
  return count > 0 ? (double)(solid->invert ? set : count - set) / (double)count : NAN;
}

static int64_t count_differences(const Image *image, int axis, int64_t one, int64_t other) {
  const Box whole = {{0}, {image->voxels[0], image->voxels[1], image->voxels[2]}};
  const Box slice = box_with_range(whole, axis, one, one + 1);
  int64_t count = 0;
  FOR_EACH_CELL(at, slice)
    count += image_is_set(image, at) != image_is_set(image, index_beside(at, axis, other - one).at);
  return count;
}

bool voxels_look_periodic(const Image *image, int axis) {
  const int64_t last = image->voxels[axis] - 1, seam = count_differences(image, axis, last, 0);
  for (int64_t n = 0; n < last && seam > 0; n++)
    if (seam <= SEAM_FACTOR * count_differences(image, axis, n, n + 1)) return true;
  return seam == 0;
}

void voxels_describe_values(const Solid *solid, Text *text) {
  const Shape *shape = &solid->shape;
  text_append(
      text, "Its values run from %" PRId64 " to %" PRId64 ", and those above threshold = %g are %s",
      shape->image.least, shape->image.most, shape->threshold,
      solid->invert ? "fluid, since invert = yes" : "solid");
}
