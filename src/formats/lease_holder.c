#include "formats/lease_holder.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"

// The numbers in the second line. A process number means something only in its namespace on one
// machine, and is used again later; the time at which the process began tells the two apart.
enum { MACHINE, NAMESPACE, PROCESS, BEGAN, DEVICE, INODE, IS_LOCKED, NUMBERS };

// These are columns of /proc/PID/stat, as proc(5) counts them.
enum { STATE_COLUMN = 3, BEGAN_COLUMN = 22 };

enum { HOST_BYTES = 256, PROC_FILE_BYTES = 4096 };

typedef struct {
  char text[HOST_BYTES];
} HostName;

static HostName host_name(void) {
  HostName host = {0};
  if (gethostname(host.text, sizeof host.text - 1) != 0) host.text[0] = '\0';
  return host;
}

// The kernel draws its number when it boots. Clones of a virtual machine may share that, and any
// two machines may share a name. It is 0 if it is unknown.
static uint64_t machine_number(void) {
  Text text = {0};
  const Status status =
      file_read("/proc/sys/kernel/random/boot_id", PROC_FILE_BYTES, &text, &(Error){0});
  text_append(&text, "%s", host_name().text);
  const uint64_t hash = hash_bytes(0, text_string(&text), (int64_t)text.length);
  text_release(&text);
  return status == STATUS_OK ? hash : 0;
}

static uint64_t namespace_number(void) {
  struct stat entry;
  return stat("/proc/self/ns/pid", &entry) == 0 ? entry.st_ino : 0;
}

typedef struct {
  uint64_t began; // It is 0 if it is unknown.
  bool is_zombie;
} Process;

// The second column is the command's name, which may hold blanks and brackets.
static Process find_process(pid_t number) {
  Text text = {0};
  Process process = {0};
  const Path path = path_of("/proc/%ld/stat", (long)number);
  const bool is_read = file_read(path.text, PROC_FILE_BYTES, &text, &(Error){0}) == STATUS_OK;
  const char *at = is_read ? strrchr(text_string(&text), ')') : NULL;
  for (int column = STATE_COLUMN; at && (at = strchr(at + 1, ' ')); column++) {
    if (column == STATE_COLUMN) process.is_zombie = at[1] == 'Z' || at[1] == 'X';
    if (column == BEGAN_COLUMN) process.began = strtoull(at, NULL, 10);
  }
  text_release(&text);
  return process;
}

HolderRecord holder_describe_self(const struct stat *file, bool is_locked) {
  const uint64_t numbers[NUMBERS] = {
      [MACHINE] = machine_number(),   [NAMESPACE] = namespace_number(),
      [PROCESS] = (uint64_t)getpid(), [BEGAN] = find_process(getpid()).began,
      [DEVICE] = file->st_dev,        [INODE] = file->st_ino,
      [IS_LOCKED] = is_locked};
  HolderRecord record;
  snprintf(record.text, sizeof record.text, "process %ld on %s\n", (long)getpid(),
           host_name().text);
  for (int n = 0; n < NUMBERS; n++) {
    const size_t length = strlen(record.text);
    snprintf(record.text + length, sizeof record.text - length, "%llu%c",
             (unsigned long long)numbers[n], n + 1 < NUMBERS ? ' ' : '\n');
  }
  return record;
}

static bool parse_numbers(const HolderRecord *record, uint64_t numbers[NUMBERS]) {
  const char *at = strchr(record->text, '\n');
  for (int n = 0; n < NUMBERS && at; n++) {
    char *end;
    numbers[n] = strtoull(at, &end, 10);
    at = end == at ? NULL : end;
  }
  return at && *at == '\n';
}

// /proc may hide other users' processes, so a signal of 0 asks whether there is one.
static HolderState state_of_process(pid_t number, uint64_t began) {
  if (kill(number, 0) != 0 && errno == ESRCH) return HOLDER_GONE;
  const Process process = find_process(number);
  if (process.began == 0 || began == 0) return HOLDER_ELSEWHERE;
  return process.began == began && !process.is_zombie ? HOLDER_ALIVE : HOLDER_GONE;
}

HolderState holder_find_state(const HolderRecord *record, const struct stat *file) {
  uint64_t numbers[NUMBERS];
  if (!parse_numbers(record, numbers)) return HOLDER_UNNAMED;
  if (numbers[MACHINE] == 0 || numbers[MACHINE] != machine_number()) return HOLDER_ELSEWHERE;
  const bool is_same_mount = numbers[DEVICE] == file->st_dev;
  // The file is a copy, made with its folder while the job ran.
  if (is_same_mount && numbers[INODE] != file->st_ino) return HOLDER_GONE;
  if (numbers[NAMESPACE] == namespace_number())
    return state_of_process((pid_t)numbers[PROCESS], numbers[BEGAN]);
  // Containers see each other's locks, although not each other's processes.
  return is_same_mount && numbers[IS_LOCKED] ? HOLDER_GONE : HOLDER_ELSEWHERE;
}
