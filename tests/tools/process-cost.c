// Runs a command, and prints its seconds and its peak resident bytes.
//
//   process-cost PROGRAM [ARGUMENT]...
//
// A process inherits the peak of the one that starts it, so that one has to be small.

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#ifdef __APPLE__
#define PEAK_UNIT 1L
#else
#define PEAK_UNIT 1024L
#endif

extern char **environ;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  pid_t child;
  int status;
  struct rusage usage;
  double start = now();
  if (argc < 2 || posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) != 0) return 1;
  if (wait4(child, &status, 0, &usage) < 0 || status != 0) return 1;
  printf("%.7f %ld\n", now() - start, usage.ru_maxrss * PEAK_UNIT);
  return 0;
}
