// Voxel images: their files, their pores, and permeabilities that are known.
#include "simulations.h"

#include <stdio.h>
#include <tiffio.h>
#include <unistd.h>

#include "base/files.h"
#include "results/porous_sample.h"

#define FLUID "[fluid]\nkinematic_viscosity = 1\n"
#define ALONG_X "[grid]\nperiodic = x y z\n" FLUID "acceleration = 1e-4 0 0\n"
#define PRESSURES FLUID "[boundary in]\nface = xmin\ntype = outlet\npressure = 1e-3\n" OUTLET
#define OUTLET "[boundary out]\nface = xmax\ntype = outlet\n"
#define ROCK "[solid rock]\nvoxel_size = 1\nfile = %s\n"

typedef struct {
  int64_t voxels[AXES];
  int (*value)(int x, int y, int z);
} Picture;

typedef struct {
  const char *mode;
  int depth, format, compression, channels;
  bool is_tiled, lacks_blocks;
} TiffStyle;

static char file[] = "/tmp/flowsolve-image-XXXXXX";

// Returns the case's key for its size.
static Path write_raw(Picture picture, int bytes, bool is_big_endian) {
  const int64_t *voxels = picture.voxels;
  FILE *stream = fopen(file, "wb");
  assert_non_null(stream);
  FOR_EACH_CELL(at, ((Box){{0}, {voxels[0], voxels[1], voxels[2]}})) {
    const int value = picture.value((int)at[0], (int)at[1], (int)at[2]);
    for (int n = 0; n < bytes; n++)
      assert_true(fputc(value >> 8 * (is_big_endian ? bytes - 1 - n : n) & 255, stream) >= 0);
  }
  assert_int_equal(fclose(stream), 0);
  return path_of("voxels = %d %d %d\n", (int)voxels[0], (int)voxels[1], (int)voxels[2]);
}

enum { BLOCK = 16, WIDEST = 80 };

static void write_block(TIFF *tiff, Picture picture, TiffStyle style, const int corner[AXES]) {
  const int width = style.is_tiled ? BLOCK : (int)picture.voxels[0];
  const int rows = style.is_tiled ? BLOCK : (int)min_int(BLOCK, picture.voxels[1] - corner[1]);
  const int64_t row_bytes = divide_up((int64_t)width * style.depth * style.channels, 8);
  uint8_t block[BLOCK * WIDEST * 4] = {0};
  for (int n = 0; n < width * rows; n++) {
    const int64_t x = n % width;
    const uint16_t value =
        (uint16_t)picture.value(corner[0] + (int)x, corner[1] + n / width, corner[2]);
    uint8_t *row = block + n / width * row_bytes;
    if (style.depth == 1) row[x / 8] |= (uint8_t)(value << (7 - x % 8));
    if (style.depth == 8) row[x] = (uint8_t)value;
    if (style.depth == 16) memcpy(row + 2 * x, &value, 2);
  }
  assert_true((style.is_tiled
                   ? TIFFWriteTile(tiff, block, (uint32_t)corner[0], (uint32_t)corner[1], 0, 0)
                   : TIFFWriteEncodedStrip(tiff, (uint32_t)corner[1] / BLOCK, block,
                                           rows * row_bytes)) > 0);
}

static void write_tiff(Picture picture, TiffStyle style) {
  TIFF *tiff = TIFFOpen(file, style.mode);
  assert_non_null(tiff);
  for (int z = 0; z < picture.voxels[2]; z++) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (int)picture.voxels[0]);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (int)picture.voxels[1]);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, style.depth);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, style.channels);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, style.format);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, style.is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, BLOCK);
    if (style.is_tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, BLOCK);
    for (int y = 0; y < (style.lacks_blocks ? 1 : picture.voxels[1]); y += BLOCK)
      for (int x = 0; x < picture.voxels[0]; x += style.is_tiled ? BLOCK : WIDEST)
        write_block(tiff, picture, style, (int[]){x, y, z});
    assert_true(TIFFWriteDirectory(tiff));
  }
  TIFFClose(tiff);
}

static int speckle(int x, int y, int z) { return (x * x + 3 * y + 5 * z * y) % 7 < 3; }
static int grey(int x, int y, int z) { return 1000 + 40 * speckle(x, y, z) + 3 * x + y % 5 + 200; }
static int bright(int x, int y, int z) { return speckle(x, y, z) ? 40000 : 300; }
static int signed_value(int x, int y, int z) { return speckle(x, y, z) ? 5 : -100; }

static Picture of_odd_size(int (*value)(int, int, int)) { return (Picture){{70, 19, 3}, value}; }

static void assert_reads(Rig *rig, Picture picture, const char *keys, int threshold) {
  const Simulation *simulation =
      load_simulation(rig, FLUID ROCK "%sthreshold = %d\n", file, keys, threshold);
  const Image *image = &case_image(&simulation->config)->shape.image;
  assert_memory_equal(simulation->config.box.cells, picture.voxels, sizeof picture.voxels);
  FOR_EACH_CELL(at, grid_box(&simulation->config.grid))
    assert_int_equal(image_is_set(image, at),
                     picture.value((int)at[0], (int)at[1], (int)at[2]) > threshold);
}

static void assert_refused(Rig *rig, const char *around, const char *keys, const char *one,
                           const char *other) {
  const Path text = path_of("%s" ROCK "%s", around, file, keys);
  Simulation simulation;
  const Status status =
      simulation_create(&simulation, rig->world, &(CaseSource){.path = "case", .text = text.text},
                        CHOOSE_CPU, &rig->error);
  simulation_release(&simulation);
  assert_int_equal(status, STATUS_BAD_INPUT);
  if (!strstr(rig->error.message, one) || !strstr(rig->error.message, other))
    fail_msg("%s", rig->error.message);
}

static void raw_files_of_either_depth_and_order_are_read(void **state) {
  const Picture bytes = of_odd_size(speckle), words = of_odd_size(grey);
  assert_reads(*state, bytes, write_raw(bytes, 1, false).text, 0);
  assert_reads(*state, bytes, write_raw(bytes, 2, true).text, 0);
  assert_reads(*state, of_odd_size(bright), write_raw(of_odd_size(bright), 2, false).text, 20000);
  assert_reads(*state, words, write_raw(words, 2, false).text, 1300);
  const Path size = write_raw(words, 2, true);
  assert_reads(*state, words, path_of("%sbyte_order = big\n", size.text).text, 1300);
  assert_refused(*state, FLUID, path_of("%sthreshold = 1300\n", size.text).text, "byte_order",
                 "big");
}

static void tiff_files_of_each_layout_are_read(void **state) {
  static const struct {
    TiffStyle style;
    int (*value)(int, int, int);
    int threshold;
  } FILES[] = {{{"w", 8, SAMPLEFORMAT_UINT, COMPRESSION_NONE, 1}, speckle, 0},
               {{"w", 1, SAMPLEFORMAT_UINT, COMPRESSION_PACKBITS, 1}, speckle, 0},
               {{"wb", 16, SAMPLEFORMAT_UINT, COMPRESSION_LZW, 1}, bright, 20000},
               {{"w8", 16, SAMPLEFORMAT_UINT, COMPRESSION_ADOBE_DEFLATE, 1, true}, grey, 1300},
               {{"w", 16, SAMPLEFORMAT_INT, COMPRESSION_NONE, 1}, signed_value, -1}};
  for (int n = 0; n < COUNT_OF(FILES); n++) {
    write_tiff(of_odd_size(FILES[n].value), FILES[n].style);
    assert_reads(*state, of_odd_size(FILES[n].value), "", FILES[n].threshold);
  }
}

static void a_file_that_does_not_fit_is_refused_with_its_cause(void **state) {
  const Picture picture = {{70, 19, 4}, speckle};
  const Path size = write_raw(picture, 1, false);
  assert_refused(*state, FLUID, "voxels = 70 19 5\n", "5320", "6650");
  assert_refused(*state, FLUID, "voxels = 70 19 2\n", "5320", "2660");
  assert_refused(*state, FLUID, "", "5320", "voxels =");
  assert_refused(*state, FLUID, path_of("%sthreshold = -1\n", size.text).text, "no pores",
                 "0 to 1");
  assert_refused(*state, "[grid]\nsize = 7.5 4 4\n" FLUID, size.text, "7.5", "whole");
  write_tiff(picture, (TiffStyle){"w", 8, SAMPLEFORMAT_UINT, COMPRESSION_NONE, 1});
  assert_refused(*state, FLUID, "voxels = 4 19 70\n", "70 x 19 x 4", "4 19 70");
  assert_int_equal(truncate(file, 4000), 0);
  assert_refused(*state, FLUID, "", "cut short", "page 3");
  for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
    write_tiff(picture,
               (TiffStyle){"w", 8, SAMPLEFORMAT_UINT, COMPRESSION_NONE, 1, is_tiled, true});
    assert_refused(*state, FLUID, "", "damaged", "page 1");
  }
  write_tiff(picture, (TiffStyle){"w", 8, SAMPLEFORMAT_UINT, COMPRESSION_NONE, 3});
  assert_refused(*state, FLUID, "", "3 channels", "greyscale");
  write_tiff(picture, (TiffStyle){"w", 32, SAMPLEFORMAT_IEEEFP, COMPRESSION_NONE, 1});
  assert_refused(*state, FLUID, "", "floating-point", "32");
}

static PorousSample sample_of(const Simulation *simulation) {
  return porous_sample_measure(&simulation->flow, simulation->flow.solution.variables);
}

static int square_duct(int x, int y, int z) {
  (void)x;
  return y % 21 == 0 || z % 21 == 0;
}

// The exact mean speed in a square duct of the width w is 0.035144 w^2 f / nu.
static void a_duct_has_its_permeability_however_it_is_driven(void **state) {
  static const char *const DRIVES[] = {
      ALONG_X, PRESSURES, "[grid]\nperiodic = x\n" FLUID "bulk_velocity_x = 0.01\n",
      FLUID "[boundary in]\nface = xmin\ntype = inlet\nflow_rate = 0.1\n" OUTLET};
  const double porosity = 400.0 / 484;
  for (int n = 0; n < COUNT_OF(DRIVES); n++) {
    const Path size = write_raw((Picture){{n < 3 ? 6 : 40, 22, 22}, square_duct}, 1, false);
    const PorousSample sample =
        sample_of(solve_simulation(*state, "%s" ROCK "%s", DRIVES[n], file, size.text));
    assert_close(sample.porosity, porosity, 1e-14);
    assert_close(sample.connected_porosity, porosity, 1e-14);
    assert_between(sample.permeability / (0.035144 * 400 * porosity), 1, 1.02);
  }
}

static int two_blocks(int x, int y, int z) {
  return (x >= 2 && x < 5 && y < 5 && z >= 1 && z < 4) ||
         (x >= 4 && x < 9 && y >= 4 && y < 7 && z >= 3);
}

// A second solid outside the box makes the image take the way of all other shapes. The boxes leave
// a gap of one cell, which an image does not take for a slit.
static void voxels_give_the_flow_of_the_boxes_that_they_form(void **state) {
#define STRETCHED                                                                                  \
  "[grid]\ncells = 24 8 6\nsize = 12 8 6\nperiodic = z\n" PRESSURES "[solver]\ntolerance = 1e-9\n"
  const Path size = write_raw((Picture){{12, 8, 6}, two_blocks}, 1, false);
  Simulation *whole = solve_simulation(*state, STRETCHED ROCK "%s", file, size.text);
  Simulation *traced = solve_simulation(
      *state, STRETCHED ROCK "%s[solid far]\nshape = sphere\ncenter = 99 0 0\nradius = 1\n", file,
      size.text);
  Simulation *boxes =
      solve_simulation(*state, STRETCHED "[solid a]\nshape = box\nmin = 2 0 1\nmax = 5 5 4\n"
                                         "thin_parts = filled\n"
                                         "[solid b]\nshape = box\nmin = 4 4 3\nmax = 9 7 6\n"
                                         "thin_parts = filled\n");
  assert_true(cut_cells_are_whole(&whole->flow.domain.cut_cells));
  assert_false(cut_cells_are_whole(&traced->flow.domain.cut_cells));
  assert_below(max_velocity_difference(whole, traced), 1e-7 * max_velocity(whole));
  assert_below(max_velocity_difference(whole, boxes), 1e-6 * max_velocity(whole));
  const double force = read_load(traced, "rock").force[0];
  assert_close(read_load(whole, "rock").force[0], force, 1e-6 * force);
}

// Along x: a narrow and a wide duct, a dead end, a pore across the periodic face, and a sealed
// pore.
static int pores(int x, int y, int z) {
  const bool is_pore =
      z == 1 ? y == 1 || (y == 3 && x < 3) || (y == 5 && (x < 2 || x > 5)) || (y == 7 && x == 4)
             : z >= 3 && y >= 1;
  return !is_pore;
}

static void only_pores_that_lead_through_are_connected(void **state) {
  static const char *const DRIVES[] = {
      ALONG_X, PRESSURES,
      FLUID "[boundary in]\nface = xmin\ntype = inlet\nvelocity = 0.01 0 0\n" OUTLET};
  const Path size = write_raw((Picture){{8, 9, 5}, pores}, 1, false);
  for (int n = 0; n < COUNT_OF(DRIVES); n++) {
    const Simulation *simulation =
        solve_simulation(*state, "%s" ROCK "%s", DRIVES[n], file, size.text);
    assert_close(sample_of(simulation).porosity, (136.0 + 8) / 360, 1e-14);
    assert_close(sample_of(simulation).connected_porosity, 136.0 / 360, 1e-14);
    assert_int_equal(simulation->warnings.length, 0);
  }
  assert_refused(*state, "[grid]\nperiodic = x y z\n" FLUID "acceleration = 0 1 0\n", size.text,
                 "no path", "along y");
}

// A duct that rises by a voxel in every two, so that its ends do not meet.
static int ramp(int x, int y, int z) { return z == 0 || y <= x / 2 || y > x / 2 + 4; }
static int ramp_and_back(int x, int y, int z) { return ramp(x < 12 ? x : 23 - x, y, z); }

static void a_sample_whose_ends_differ_is_mirrored(void **state) {
  Path size = write_raw((Picture){{12, 11, 5}, ramp}, 1, false);
  const Simulation *mirrored = solve_simulation(*state, ALONG_X ROCK "%s", file, size.text);
  assert_refused(*state, ALONG_X, path_of("%smirror = no\n", size.text).text, "no path", "along x");
  size = write_raw((Picture){{24, 11, 5}, ramp_and_back}, 1, false);
  const Simulation *prepared = solve_simulation(*state, ALONG_X ROCK "%s", file, size.text);
  assert_int_equal(prepared->config.box.cells[0], 24);
  assert_int_equal(simulation_digest(mirrored), simulation_digest(prepared));
  assert_same_bits(sample_of(mirrored).permeability, sample_of(prepared).permeability);
}

static void gravity_across_the_flow_does_not_change_the_permeability(void **state) {
  const Path size = write_raw((Picture){{12, 11, 5}, ramp}, 1, false);
  const double plain =
      sample_of(solve_simulation(*state, PRESSURES ROCK "%s", file, size.text)).permeability;
  const Simulation *heavy = solve_simulation(
      *state, PRESSURES ROCK "%s" SET("fluid.acceleration = 0 -1e-4 0"), file, size.text);
  assert_close(sample_of(heavy).permeability, plain, 1e-3 * plain);
}

static void a_fan_or_another_solid_leaves_the_permeability_unknown(void **state) {
  const Path size = write_raw((Picture){{12, 11, 5}, ramp}, 1, false);
  const Path curve = path_of("%s.csv", file);
  FILE *table = fopen(curve.text, "w");
  assert_true(table && fputs("0,1e-3\n1,0\n", table) >= 0 && fclose(table) == 0);
  const Path fan = path_of(
      "[table curve]\nfile = %s\n[zone fan]\nfan_curve = curve\ndirection = 1 0 0", curve.text);
  const char *const others[] = {fan.text, "[solid sleeve]"};
  for (int n = 0; n < COUNT_OF(others); n++) {
    const Simulation *run = solve_simulation(
        *state, PRESSURES "%s\nshape = box\nmin = -99 -99 -99\nmax = 99 5 2\n" ROCK "%s", others[n],
        file, size.text);
    assert_true(isnan(sample_of(run).permeability));
  }
  assert_int_equal(remove(curve.text), 0);
}

static void the_cut_cell_form_has_the_same_drag_in_gaps_of_one_voxel(void **state) {
  const Path size = write_raw((Picture){{7, 7, 7}, speckle}, 1, false);
  Simulation *laminar = solve_simulation(*state, ALONG_X ROCK "%s", file, size.text);
  Simulation *cut = solve_simulation(
      *state,
      ALONG_X ROCK "%s" SET("fluid.kinematic_viscosity =") SET("fluid.viscosity_model = power_law")
          SET("fluid.density = 1") SET("fluid.consistency = 1") SET("fluid.flow_index = 1"),
      file, size.text);
  assert_below(max_velocity_difference(laminar, cut), 1e-4 * max_velocity(laminar));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(raw_files_of_either_depth_and_order_are_read),
      cmocka_unit_test(tiff_files_of_each_layout_are_read),
      cmocka_unit_test(a_file_that_does_not_fit_is_refused_with_its_cause),
      cmocka_unit_test(a_duct_has_its_permeability_however_it_is_driven),
      cmocka_unit_test(voxels_give_the_flow_of_the_boxes_that_they_form),
      cmocka_unit_test(only_pores_that_lead_through_are_connected),
      cmocka_unit_test(gravity_across_the_flow_does_not_change_the_permeability),
      cmocka_unit_test(a_fan_or_another_solid_leaves_the_permeability_unknown),
      cmocka_unit_test(the_cut_cell_form_has_the_same_drag_in_gaps_of_one_voxel),
      cmocka_unit_test(a_sample_whose_ends_differ_is_mirrored)};
  const int descriptor = mkstemp(file);
  if (descriptor < 0 || close(descriptor) != 0) return 1;
  const int failures = run_on_device(argc, argv, tests, COUNT_OF(tests));
  return remove(file) == 0 ? failures : 1;
}
