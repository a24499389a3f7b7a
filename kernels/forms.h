// What both back ends need in order to expand the rows of a table (kernels/table.h) into code.
#pragma once

#include "kernels/access.h"
#include "kernels/runner.h"
#include "kernels/variant.h"

#ifdef KERNELS_SINGLE
#define RUNNER(backend, name) backend##_single_##name
#define IS_COMPILED(form) (((form)&DOUBLE_ONLY) == 0)
#else
#define RUNNER(backend, name) backend##_double_##name
#define IS_COMPILED(form) (((form)&SINGLE_ONLY) == 0)
#endif

#define VARIANT_OF(form) ((form) & ~(SINGLE_ONLY | DOUBLE_ONLY))

#define BITS_OF_FORMS(...) (0 EACH_FORM(OR_FORM, (), __VA_ARGS__))
#define OR_FORM(number, form, ...) | (form)

// Expands to X(number, form, row...) for each form, where `row` is in parentheses. C has no loop
// over a macro's arguments, so a row with more forms needs more lines here.
#define EACH_FORM(X, row, ...)                                                                     \
  PICK_FORMS(__VA_ARGS__, FORMS_32, FORMS_31, FORMS_30, FORMS_29, FORMS_28, FORMS_27, FORMS_26,    \
             FORMS_25, FORMS_24, FORMS_23, FORMS_22, FORMS_21, FORMS_20, FORMS_19, FORMS_18,       \
             FORMS_17, FORMS_16, FORMS_15, FORMS_14, FORMS_13, FORMS_12, FORMS_11, FORMS_10,       \
             FORMS_9, FORMS_8, FORMS_7, FORMS_6, FORMS_5, FORMS_4, FORMS_3, FORMS_2, FORMS_1, )    \
  (X, row, __VA_ARGS__)
#define PICK_FORMS(f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17,     \
                   f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32,      \
                   picked, ...)                                                                    \
  picked
#define FORM(X, ...) X(__VA_ARGS__)
#define UNPACK(...) __VA_ARGS__
#define FORMS_1(X, row, form) FORM(X, 1, form, UNPACK row)
#define FORMS_2(X, row, form, ...) FORM(X, 2, form, UNPACK row) FORMS_1(X, row, __VA_ARGS__)
#define FORMS_3(X, row, form, ...) FORM(X, 3, form, UNPACK row) FORMS_2(X, row, __VA_ARGS__)
#define FORMS_4(X, row, form, ...) FORM(X, 4, form, UNPACK row) FORMS_3(X, row, __VA_ARGS__)
#define FORMS_5(X, row, form, ...) FORM(X, 5, form, UNPACK row) FORMS_4(X, row, __VA_ARGS__)
#define FORMS_6(X, row, form, ...) FORM(X, 6, form, UNPACK row) FORMS_5(X, row, __VA_ARGS__)
#define FORMS_7(X, row, form, ...) FORM(X, 7, form, UNPACK row) FORMS_6(X, row, __VA_ARGS__)
#define FORMS_8(X, row, form, ...) FORM(X, 8, form, UNPACK row) FORMS_7(X, row, __VA_ARGS__)
#define FORMS_9(X, row, form, ...) FORM(X, 9, form, UNPACK row) FORMS_8(X, row, __VA_ARGS__)
#define FORMS_10(X, row, form, ...) FORM(X, 10, form, UNPACK row) FORMS_9(X, row, __VA_ARGS__)
#define FORMS_11(X, row, form, ...) FORM(X, 11, form, UNPACK row) FORMS_10(X, row, __VA_ARGS__)
#define FORMS_12(X, row, form, ...) FORM(X, 12, form, UNPACK row) FORMS_11(X, row, __VA_ARGS__)
#define FORMS_13(X, row, form, ...) FORM(X, 13, form, UNPACK row) FORMS_12(X, row, __VA_ARGS__)
#define FORMS_14(X, row, form, ...) FORM(X, 14, form, UNPACK row) FORMS_13(X, row, __VA_ARGS__)
#define FORMS_15(X, row, form, ...) FORM(X, 15, form, UNPACK row) FORMS_14(X, row, __VA_ARGS__)
#define FORMS_16(X, row, form, ...) FORM(X, 16, form, UNPACK row) FORMS_15(X, row, __VA_ARGS__)
#define FORMS_17(X, row, form, ...) FORM(X, 17, form, UNPACK row) FORMS_16(X, row, __VA_ARGS__)
#define FORMS_18(X, row, form, ...) FORM(X, 18, form, UNPACK row) FORMS_17(X, row, __VA_ARGS__)
#define FORMS_19(X, row, form, ...) FORM(X, 19, form, UNPACK row) FORMS_18(X, row, __VA_ARGS__)
#define FORMS_20(X, row, form, ...) FORM(X, 20, form, UNPACK row) FORMS_19(X, row, __VA_ARGS__)
#define FORMS_21(X, row, form, ...) FORM(X, 21, form, UNPACK row) FORMS_20(X, row, __VA_ARGS__)
#define FORMS_22(X, row, form, ...) FORM(X, 22, form, UNPACK row) FORMS_21(X, row, __VA_ARGS__)
#define FORMS_23(X, row, form, ...) FORM(X, 23, form, UNPACK row) FORMS_22(X, row, __VA_ARGS__)
#define FORMS_24(X, row, form, ...) FORM(X, 24, form, UNPACK row) FORMS_23(X, row, __VA_ARGS__)
#define FORMS_25(X, row, form, ...) FORM(X, 25, form, UNPACK row) FORMS_24(X, row, __VA_ARGS__)
#define FORMS_26(X, row, form, ...) FORM(X, 26, form, UNPACK row) FORMS_25(X, row, __VA_ARGS__)
#define FORMS_27(X, row, form, ...) FORM(X, 27, form, UNPACK row) FORMS_26(X, row, __VA_ARGS__)
#define FORMS_28(X, row, form, ...) FORM(X, 28, form, UNPACK row) FORMS_27(X, row, __VA_ARGS__)
#define FORMS_29(X, row, form, ...) FORM(X, 29, form, UNPACK row) FORMS_28(X, row, __VA_ARGS__)
#define FORMS_30(X, row, form, ...) FORM(X, 30, form, UNPACK row) FORMS_29(X, row, __VA_ARGS__)
#define FORMS_31(X, row, form, ...) FORM(X, 31, form, UNPACK row) FORMS_30(X, row, __VA_ARGS__)
#define FORMS_32(X, row, form, ...) FORM(X, 32, form, UNPACK row) FORMS_31(X, row, __VA_ARGS__)
