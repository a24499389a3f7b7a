#include "base/machine.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/files.h"
#include "base/portable.h"
#include "base/span.h"

enum { MOST_BYTES = 1 << 20, KIBIBYTE = 1024 };

// The number that follows a label at the start of a line, times `unit`.
static int64_t number_in(const char *path, const char *label, int64_t unit, int64_t otherwise) {
  Text text = {0};
  int64_t number = otherwise;
  if (file_read(path, MOST_BYTES, &text, &(Error){0}) != STATUS_OK) text_truncate(&text, 0);
  for (Span rest = span_of(text_string(&text)); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    if (strncmp(line.start, label, strlen(label)) != 0) continue;
    char *end;
    const int64_t found = strtoll(line.start + strlen(label), &end, 10);
    if (end > line.start + strlen(label)) number = found * unit;
    break;
  }
  text_release(&text);
  return number;
}

// The files of control groups, in versions 2 and 1.
typedef struct {
  const char *controller, *root, *limit, *usage, *cache;
} GroupFiles;

static const GroupFiles GROUPS[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", "file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_cache "}};

// A limit may be on any group above the process's own. The page cache counts as free.
static int64_t group_free_bytes(const GroupFiles *files, const char *groups) {
  const char *found = strstr(groups, files->controller);
  Span rest = span_of(found ? found + strlen(files->controller) : "");
  const Span group = span_take_line(&rest);
  int64_t least = INT64_MAX;
  for (size_t length = 0; found && length <= group.length; length++) {
    if (length < group.length && group.start[length] != '/') continue;
    const Path folder = path_of("%s%.*s", files->root, (int)length, group.start);
    const int64_t limit =
        number_in(path_of("%s/%s", folder.text, files->limit).text, "", 1, INT64_MAX);
    const int64_t usage = number_in(path_of("%s/%s", folder.text, files->usage).text, "", 1, 0);
    const int64_t cache =
        number_in(path_of("%s/memory.stat", folder.text).text, files->cache, 1, 0);
    if (limit < INT64_MAX) least = min_int(least, limit - max_int(usage - cache, 0));
  }
  return least;
}

int64_t machine_free_bytes(void) {
  int64_t least = number_in("/proc/meminfo", "MemAvailable:", KIBIBYTE, INT64_MAX);
  Text groups = {0};
  if (file_read("/proc/self/cgroup", MOST_BYTES, &groups, &(Error){0}) == STATUS_OK)
    for (int n = 0; n < COUNT_OF(GROUPS); n++)
      least = min_int(least, group_free_bytes(&GROUPS[n], text_string(&groups)));
  text_release(&groups);
  return least;
}

int64_t process_free_bytes(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur > INT64_MAX) return INT64_MAX;
  return (int64_t)limit.rlim_cur - number_in("/proc/self/status", "VmSize:", KIBIBYTE, 0);
}

int64_t process_used_bytes(void) { return number_in("/proc/self/status", "VmRSS:", KIBIBYTE, 0); }
