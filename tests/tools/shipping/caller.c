/* Calls the library of `model.mlir`, and checks each result. */
#include "libmodel.h"

#include <assert.h>
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_forward(int64_t rows, int seed) {
  float *x = malloc(sizeof(float) * 64 * rows + 1);
  for (int64_t at = 0; at < 64 * rows; at++)
    x[at] = (at * 7 + seed) % 11 - 5;
  float *y;
  int64_t found_rows = -1;
  assert(model_forward(x, rows, &y, &found_rows) == 0);
  assert(found_rows == rows);
  for (int64_t at = 0; at < 32 * rows; at++) {
    float sum = 0;
    for (int k = 0; k < 64; k++)
      sum += x[at / 32 * 64 + k] * ((k * 32 + at % 32) % 13 - 6);
    assert(y[at] == (sum > 0 ? sum : 0));
  }
  free(x);
  free(y);
}

static void *call_often(void *seed) {
  for (int round = 0; round < 20; round++)
    check_forward(round * 37, *(int *)seed + round);
  return NULL;
}

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void check_mixed(void) {
  const int16_t x[3] = {-5, 9, -3};
  int16_t same[3];
  bool less[3];
  bool again[3];
  double negated;
  bool first;
  assert(model_mixed(x, -4, 2.5, same, less, again, &negated, &first) == 0);
  for (int at = 0; at < 3; at++)
    assert(same[at] == x[at] && less[at] == (at == 0) && again[at] == less[at]);
  assert(negated == -2.5 && first);
}

static void check_memref(void) {
  enum { ROWS = 300000 };
  static int64_t grid[ROWS][2];
  assert(model_memmove(&grid[0][0], ROWS) == 0);
  for (int row = 0; row < ROWS; row++)
    assert(grid[row][0] == row && grid[row][1] == row);
  assert(model_memmove(NULL, -1) == 1);
  assert(model_memmove(NULL, INT64_MAX / 4) == 1);
}

int main(void) {
  model_set_threads(1);
  check_forward(1000, 0);
  printf("threads: %d\n", count_threads());
  model_set_threads(3);
  check_forward(1000, 1);
  printf("threads: %d\n", count_threads());
  fflush(stdout);

  int seeds[2] = {2, 3};
  pthread_t other;
  assert(pthread_create(&other, NULL, call_often, &seeds[0]) == 0);
  call_often(&seeds[1]);
  assert(pthread_join(other, NULL) == 0);

  assert(model_prepare() == 0);
  check_mixed();
  check_memref();

  if (fork() == 0) {
    check_forward(1000, 4);
    return 0;
  }
  int status;
  assert(wait(&status) > 0 && status == 0);
  return 0;
}
