// Both forms of Wray's scheme are one third-order Runge-Kutta method.
#include "rk3/wray.h"
#include "support.h"

static const double ROUNDING = 1e-15;

// a[k][j] is the weight of dt F(y_j) in y_k, and c[k] is the sum of a row.
typedef struct {
  double a[RK3_STAGES + 1][RK3_STAGES], c[RK3_STAGES + 1];
} ButcherTable;

static ButcherTable table_of_the_momentum_form(void) {
  ButcherTable table = {0};
  for (int k = 0; k < RK3_STAGES; k++) {
    memcpy(table.a[k + 1], table.a[k], sizeof table.a[k]);
    table.a[k + 1][k] += WRAY[k].gamma;
    if (k > 0) table.a[k + 1][k - 1] += WRAY[k].zeta;
    for (int j = 0; j <= k; j++) table.c[k + 1] += table.a[k + 1][j];
  }
  return table;
}

static void the_order_conditions_hold(void **state) {
  (void)state;
  const ButcherTable table = table_of_the_momentum_form();
  const double *b = table.a[RK3_STAGES], *c = table.c;
  assert_close(b[0] + b[1] + b[2], 1, ROUNDING);
  assert_close(b[1] * c[1] + b[2] * c[2], 1.0 / 2, ROUNDING);
  assert_close(b[1] * c[1] * c[1] + b[2] * c[2] * c[2], 1.0 / 3, ROUNDING);
  assert_close(b[2] * table.a[2][1] * c[1], 1.0 / 6, ROUNDING);
}

static void the_other_columns_follow_from_the_table(void **state) {
  (void)state;
  const ButcherTable table = table_of_the_momentum_form();
  for (int k = 0; k < RK3_STAGES; k++) {
    const WrayStage *stage = &WRAY[k];
    for (int j = 0; j < RK3_STAGES; j++)
      assert_close(stage->kappa * table.a[1][j] + (j == k ? stage->gamma : 0), table.a[k + 1][j],
                   ROUNDING);
    assert_close(stage->b, table.a[RK3_STAGES][k], ROUNDING);
    assert_close(stage->end, table.c[k + 1], ROUNDING);
    assert_close(stage->pressure_time * (stage->gamma + stage->zeta),
                 stage->gamma * table.c[k] + (k > 0 ? stage->zeta * table.c[k - 1] : 0), ROUNDING);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_order_conditions_hold),
      cmocka_unit_test(the_other_columns_follow_from_the_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
