// The files are those of cgroups(7), proc(5), and the kernel's Documentation/admin-guide/cgroup-v2
// and cgroup-v1.
#include "base/machine.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/portable.h"
#include "base/span.h"

enum { MOST_BYTES = 1 << 26, KIBIBYTE = 1024 };

// Version 1 writes "no limit" as a number just below 2^63.
static const double UNLIMITED = 0x1p62;

// A file that cannot be read is empty.
static Text contents_of(const char *folder, const char *name) {
  Text text = {0};
  if (file_read(path_of("%s/%s", folder, name).text, MOST_BYTES, &text, &(Error){0}) != STATUS_OK)
    text_truncate(&text, 0);
  return text;
}

static double number_or(Span word, double otherwise) {
  char *end;
  const long long number = word.length > 0 ? strtoll(word.start, &end, 10) : -1;
  return number >= 0 && end > word.start ? (double)number : otherwise;
}

// The number after the word `label` at the start of a line.
static double labelled(const char *folder, const char *name, const char *label, double otherwise) {
  Text text = contents_of(folder, name);
  double number = otherwise;
  for (Span rest = span_of(text_string(&text)); rest.length > 0;) {
    Span line = span_take_line(&rest);
    if (span_equals(span_take_word(&line), label))
      number = number_or(span_take_word(&line), otherwise);
  }
  text_release(&text);
  return number;
}

static Span word_at(Span line, int index) {
  for (int n = 0; n < index; n++) (void)span_take_word(&line);
  return span_take_word(&line);
}

// A file's word of this index. "max" and -1 give `otherwise`, as a missing file does.
static double listed(const char *folder, const char *name, int index, double otherwise) {
  Text text = contents_of(folder, name);
  const double number = number_or(word_at(span_of(text_string(&text)), index), otherwise);
  text_release(&text);
  return number;
}

// The page cache counts as free, but for files in tmpfs and shared memory, which cannot be dropped.
static double used_bytes(const char *group, const char *usage, const char *cache,
                         const char *shared) {
  const double droppable =
      labelled(group, "memory.stat", cache, 0) - labelled(group, "memory.stat", shared, 0);
  return fmax(listed(group, usage, 0, 0) - fmax(droppable, 0), 0);
}

// The hierarchical limit includes those of the groups that a container cannot see.
static double free_bytes_v1(const char *group) {
  const double limit = fmin(listed(group, "memory.limit_in_bytes", 0, INFINITY),
                            labelled(group, "memory.stat", "hierarchical_memory_limit", INFINITY));
  if (limit >= UNLIMITED) return INFINITY;
  return limit - used_bytes(group, "memory.usage_in_bytes", "total_cache", "total_shmem");
}

// Beyond memory.high, the kernel all but stops a process.
static double free_bytes_v2(const char *group) {
  const double limit =
      fmin(listed(group, "memory.max", 0, INFINITY), listed(group, "memory.high", 0, INFINITY));
  return isinf(limit) ? limit : limit - used_bytes(group, "memory.current", "file", "shmem");
}

static double cores_v1(const char *group) {
  return listed(group, "cpu.cfs_quota_us", 0, INFINITY) / listed(group, "cpu.cfs_period_us", 0, 0);
}

static double cores_v2(const char *group) {
  return listed(group, "cpu.max", 0, INFINITY) / listed(group, "cpu.max", 1, 0);
}

typedef struct {
  const char *controller; // Version 2 has one hierarchy for all, with an empty name.
  double (*amount)(const char *group);
} Hierarchy;

static bool has_item(Span list, const char *item) {
  do {
    if (span_equals(span_take_until(&list, ","), item)) return true;
  } while (list.length > 0);
  return false;
}

// A line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH. The path is empty if there is none.
static Path own_group(const Text *groups, const char *controller) {
  for (Span rest = span_of(text_string(groups)); rest.length > 0;) {
    Span line = span_take_line(&rest);
    (void)span_take_until(&line, ":");
    if (has_item(span_take_until(&line, ":"), controller))
      return path_of("%.*s", QUOTED_WHOLE(line));
  }
  return (Path){""};
}

// mountinfo writes spaces and backslashes in octal, as in \040.
static Path unescaped(Span word) {
  Path path = path_of("%.*s", QUOTED_WHOLE(word));
  char *to = path.text;
  for (const char *from = path.text; *from; from++) {
    const bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
    *to++ = (char)(is_escape ? 64 * (from[1] - '0') + 8 * (from[2] - '0') + from[3] - '0' : *from);
    if (is_escape) from += 3;
  }
  *to = '\0';
  return path;
}

static bool mounts_controller(Span line, const char *controller) {
  while (line.length > 0 && !span_equals(span_take_word(&line), "-")) continue;
  if (!controller[0]) return span_equals(word_at(line, 0), "cgroup2");
  return span_equals(word_at(line, 0), "cgroup") && has_item(word_at(line, 2), controller);
}

// The folder at which a hierarchy is mounted, and the rest of the way to the process's group.
typedef struct {
  Path top, below;
} Mount;

// A container may have only its own part of the hierarchy mounted.
static Mount find_mount(const char *root, const Text *mounts, const char *controller, Path group) {
  enum { MOUNTED_GROUP = 3, MOUNT_POINT };
  Mount mount = {path_of("%s/sys/fs/cgroup/%s", root, controller), group};
  for (Span rest = span_of(text_string(mounts)); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    if (!mounts_controller(line, controller)) continue;
    const Path mounted = unescaped(word_at(line, MOUNTED_GROUP)),
               top = path_of("%s%s", root, unescaped(word_at(line, MOUNT_POINT)).text);
    const size_t length = strcmp(mounted.text, "/") == 0 ? 0 : strlen(mounted.text);
    if (strncmp(group.text, mounted.text, length) == 0 &&
        (group.text[length] == '/' || !group.text[length]) && path_is_folder(top.text))
      mount = (Mount){top, path_of("%s", group.text + length)};
  }
  return mount;
}

void limits_add(Limits *limits, Limit limit) {
  if (limits->count < MOST_LIMITS) {
    limits->items[limits->count++] = limit;
    return;
  }
  Limit *widest = limits->items;
  for (int n = 1; n < MOST_LIMITS; n++)
    if (limits->items[n].amount > widest->amount) widest = &limits->items[n];
  if (limit.amount < widest->amount) *widest = limit;
}

// Containers may have one path for different groups, so a group is known by its inode.
static void add_groups(Limits *limits, const Mount *mount, const Hierarchy *hierarchy) {
  const char *below = mount->below.text;
  for (size_t length = 0; length <= strlen(below); length++) {
    if ((below[length] && below[length] != '/') || (length > 0 && below[length - 1] == '/'))
      continue;
    const Path group = path_of("%s%.*s", mount->top.text, (int)length, below);
    const double amount = hierarchy->amount(group.text);
    struct stat found;
    if (isfinite(amount) && stat(group.text, &found) == 0)
      limits_add(limits,
                 (Limit){hash_bytes(found.st_dev, &found.st_ino, sizeof found.st_ino), amount});
  }
}

static Limits limits_of_groups(const char *root, Hierarchy version_1, Hierarchy version_2) {
  const Hierarchy hierarchies[] = {version_1, version_2};
  Text groups = contents_of(root, "proc/self/cgroup"),
       mounts = contents_of(root, "proc/self/mountinfo");
  Limits limits = {0};
  for (int n = 0; n < COUNT_OF(hierarchies); n++) {
    const Path group = own_group(&groups, hierarchies[n].controller);
    if (!group.text[0]) continue;
    const Mount mount = find_mount(root, &mounts, hierarchies[n].controller, group);
    add_groups(&limits, &mount, &hierarchies[n]);
  }
  text_release(&groups);
  text_release(&mounts);
  return limits;
}

Limits machine_memory_limits(const char *root) {
  Limits limits =
      limits_of_groups(root, (Hierarchy){"memory", free_bytes_v1}, (Hierarchy){"", free_bytes_v2});
  const double available = KIBIBYTE * labelled(root, "proc/meminfo", "MemAvailable:", INFINITY);
  limits_add(&limits, (Limit){WHOLE_MACHINE, available});
  return limits;
}

Limits machine_core_limits(const char *root) {
  return limits_of_groups(root, (Hierarchy){"cpu", cores_v1}, (Hierarchy){"", cores_v2});
}

static int64_t own_bytes(const char *label) {
  return KIBIBYTE * (int64_t)labelled("/proc/self", "status", label, 0);
}

int64_t process_free_bytes(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur > INT64_MAX) return INT64_MAX;
  return (int64_t)limit.rlim_cur - own_bytes("VmSize:");
}

int64_t process_used_bytes(void) { return own_bytes("VmRSS:"); }
