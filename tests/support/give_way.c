// Preloaded into tests, whose ranks outnumber the cores. A rank that waits calls sched_yield, which
// hands a whole time slice to any busy test, so that each message takes milliseconds. A rank that
// sleeps instead is woken ahead of that test.
#include <sched.h>
#include <time.h>

int sched_yield(void) { return nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL); }
