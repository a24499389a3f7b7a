#include "library/caller.h"

#include <fenv.h>
#include <float.h>
#include <langinfo.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t one_call = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
  locale_t locale;
  fenv_t mode;
} kept;

static void enter_thread(locale_t c_locale) {
  kept.locale = uselocale(c_locale);
  (void)fegetenv(&kept.mode);
  (void)fesetenv(FE_DFL_ENV);
}

static void leave_thread(void) {
  (void)fesetenv(&kept.mode);
  (void)uselocale(kept.locale);
}

// It must be called before the thread's mode is replaced, and leaves no flag raised.
static bool has_usual_settings(void) {
  if (strcmp(nl_langinfo(RADIXCHAR), ".") != 0 || fegetround() != FE_TONEAREST ||
      fegetexcept() != 0)
    return false;
  fexcept_t flags;
  (void)fegetexceptflag(&flags, FE_ALL_EXCEPT);
  const volatile double least = DBL_MIN, subnormal = least / 4, restored = subnormal * 4;
  (void)fesetexceptflag(&flags, FE_ALL_EXCEPT);
  return restored == DBL_MIN;
}

// Waking OpenMP's threads can take longer than a small step. They have inherited the caller's
// settings, so they are left alone if those are the usual ones. A mutex of this kind cannot fail.
void caller_enter(Caller *caller, int threads) {
  (void)pthread_mutex_lock(&one_call);
  caller->threads = omp_get_max_threads();
  caller->has_changed_team = threads > 1 && !has_usual_settings();
  omp_set_num_threads(threads);
  if (caller->has_changed_team) {
#pragma omp parallel
    enter_thread(caller->c_locale);
  } else {
    enter_thread(caller->c_locale);
  }
}

void caller_leave(Caller *caller) {
  if (caller->has_changed_team) {
#pragma omp parallel
    leave_thread();
  } else {
    leave_thread();
  }
  omp_set_num_threads(caller->threads);
  (void)pthread_mutex_unlock(&one_call);
}
