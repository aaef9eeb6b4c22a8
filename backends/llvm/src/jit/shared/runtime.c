/* The run time inside a shared library: the twin of `launch.rs`, `arena.rs` and `memrefCopy` of `tessir-runtime`. */
#define _GNU_SOURCE
#include "runtime.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Threads. The pool runs one launch at a time, and a launch that finds it busy runs on its caller's thread. */

enum { MOST_THREADS = 1024, PARTS_PER_THREAD = 16, WORKER_STACK = 8 << 20 };

typedef void Kernel(const void *arguments, int64_t first, int64_t end);

struct Job {
  Kernel *kernel;
  const void *arguments;
  int64_t units;
  int64_t parts;
  _Atomic int64_t next;
};

struct Pool {
  pthread_mutex_t lock;
  pthread_cond_t hasSeats;
  pthread_cond_t isIdle;
  struct Job *job;
  /* How many more workers may join the job, and how many are in it. */
  int seats;
  int active;
  int started;
  bool isClosed;
};

#define EMPTY_POOL                                                                                                     \
  { .lock = PTHREAD_MUTEX_INITIALIZER, .hasSeats = PTHREAD_COND_INITIALIZER, .isIdle = PTHREAD_COND_INITIALIZER }

static struct Pool pool = EMPTY_POOL;
static pthread_t workers[MOST_THREADS];
static atomic_int chosenThreads;
static int cores = 1;

static void runParts(struct Job *job) {
  for (int64_t part; (part = atomic_fetch_add(&job->next, 1)) < job->parts;) {
    __int128 units = job->units;
    job->kernel(job->arguments, units * part / job->parts, units * (part + 1) / job->parts);
  }
}

static void *work(void *unused) {
  pthread_mutex_lock(&pool.lock);
  while (!pool.isClosed) {
    if (pool.seats == 0) {
      pthread_cond_wait(&pool.hasSeats, &pool.lock);
      continue;
    }
    struct Job *job = pool.job;
    pool.seats--;
    pool.active++;
    pthread_mutex_unlock(&pool.lock);
    runParts(job);
    pthread_mutex_lock(&pool.lock);
    if (--pool.active == 0)
      pthread_cond_signal(&pool.isIdle);
  }
  pthread_mutex_unlock(&pool.lock);
  return unused;
}

/* Starts workers until there are `count`, or the system gives no more. They take none of the host's signals. */
static void startWorkers(int count) {
  pthread_attr_t attributes;
  if (pool.started >= count || pthread_attr_init(&attributes) != 0)
    return;
  pthread_attr_setstacksize(&attributes, WORKER_STACK);
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  sigset_t blocked;
  sigset_t earlier;
  sigfillset(&blocked);
  for (size_t at = 0; at < sizeof crashes / sizeof *crashes; at++)
    sigdelset(&blocked, crashes[at]);
  pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
  while (pool.started < count && pthread_create(&workers[pool.started], &attributes, work, NULL) == 0)
    pool.started++;
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  pthread_attr_destroy(&attributes);
}

/* Offers `job` to `helpers` workers. False if the pool is busy. */
static bool offer(struct Job *job, int helpers) {
  pthread_mutex_lock(&pool.lock);
  bool isFree = pool.job == NULL;
  if (isFree) {
    startWorkers(helpers);
    pool.job = job;
    pool.seats = helpers;
    pthread_cond_broadcast(&pool.hasSeats);
  }
  pthread_mutex_unlock(&pool.lock);
  return isFree;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

void tessirLaunch(Kernel *kernel, const void *arguments, int64_t units, int64_t shares) {
  int chosen = atomic_load(&chosenThreads);
  int64_t wanted = least(units, shares);
  int64_t threads = least(wanted, least(chosen > 0 ? chosen : cores, MOST_THREADS));
  struct Job job = {kernel, arguments, units, least(wanted, threads * PARTS_PER_THREAD), 0};
  if (threads <= 1 || !offer(&job, threads - 1)) {
    kernel(arguments, 0, units);
    return;
  }
  runParts(&job);
  pthread_mutex_lock(&pool.lock);
  pool.seats = 0;
  while (pool.active > 0)
    pthread_cond_wait(&pool.isIdle, &pool.lock);
  pool.job = NULL;
  pthread_mutex_unlock(&pool.lock);
}

void tessirSetThreads(int count) { atomic_store(&chosenThreads, count); }

/* A forked child has none of the workers. */
static void forgetWorkers(void) { pool = (struct Pool)EMPTY_POOL; }

static void stopWorkers(void) {
  pthread_mutex_lock(&pool.lock);
  pool.isClosed = true;
  pthread_cond_broadcast(&pool.hasSeats);
  pthread_mutex_unlock(&pool.lock);
  for (int at = 0; at < pool.started; at++)
    pthread_join(workers[at], NULL);
}

/* Arenas. The bytes before one hold the length of its mapping. */

enum { ARENA_HEADER = 64, HUGE_ARENA = 4 << 20 };

static size_t mappedLength(char *arena) { return *(size_t *)(arena - ARENA_HEADER); }

static void unmap(char *arena) {
  if (arena != NULL)
    munmap(arena - ARENA_HEADER, mappedLength(arena));
}

char *tessirTakeArena(char *_Atomic *keeper, size_t bytes) {
  size_t length = bytes > SIZE_MAX - ARENA_HEADER ? SIZE_MAX : bytes + ARENA_HEADER;
  char *kept = atomic_exchange(keeper, NULL);
  if (kept != NULL && mappedLength(kept) >= length)
    return kept;
  unmap(kept);
  char *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    fprintf(stderr, "the tensors of the program need %zu bytes, which the system does not give\n", length);
    abort();
  }
  if (length >= HUGE_ARENA)
    madvise(pages, length, MADV_HUGEPAGE);
  *(size_t *)pages = length;
  return pages + ARENA_HEADER;
}

void tessirKeepArena(char *_Atomic *keeper, char *arena) { unmap(atomic_exchange(keeper, arena)); }

/* Calls. The table has the constructors, the destructors, and then each function. */

typedef void Wrapper(const uint64_t *arguments, uint64_t *results);
extern Wrapper *const table[] __asm__("tessir.jit.functions");
enum { CONSTRUCTORS, DESTRUCTORS, FIRST_FUNCTION };

/* How many calls are under way. It is negative once the library has let go of its memory. */
static atomic_long calls;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool isConstructed;

static void construct(void) {
  cpu_set_t allowed;
  cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  pthread_atfork(NULL, NULL, forgetWorkers);
  table[CONSTRUCTORS](NULL, NULL);
  isConstructed = true;
}

static int enter(Wrapper *wrapper, const uint64_t *arguments, uint64_t *results) {
  if (atomic_fetch_add(&calls, 1) < 0)
    return tessirUnloaded;
  pthread_once(&once, construct);
  if (wrapper != NULL)
    wrapper(arguments, results);
  atomic_fetch_sub(&calls, 1);
  return tessirOk;
}

int tessirPrepare(void) { return enter(NULL, NULL, NULL); }

int tessirCall(size_t index, const uint64_t *arguments, uint64_t *results) {
  return enter(table[FIRST_FUNCTION + index], arguments, results);
}

/* A process may exit while its other threads are in calls, which then keep what they use. */
__attribute__((destructor)) static void unload(void) {
  long none = 0;
  if (atomic_compare_exchange_strong(&calls, &none, LONG_MIN) && isConstructed) {
    table[DESTRUCTORS](NULL, NULL);
    stopWorkers();
  }
}

/* Buffers. A descriptor has two pointers, an offset, the sizes and the strides. */

enum { ALLOCATED, ALIGNED, OFFSET, SIZES };

bool tessirDescribe(uint64_t *descriptor, size_t rank, const void *elements, size_t size) {
  descriptor[ALLOCATED] = descriptor[ALIGNED] = (uintptr_t)elements;
  descriptor[OFFSET] = 0;
  int64_t count = 1;
  for (size_t dim = rank; dim-- > 0;) {
    int64_t extent = descriptor[SIZES + dim];
    descriptor[SIZES + rank + dim] = count;
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count))
      return false;
  }
  return !__builtin_mul_overflow(count, size, &count);
}

static size_t bytesOf(const uint64_t *descriptor, size_t rank, size_t size) {
  for (size_t dim = 0; dim < rank; dim++)
    size *= descriptor[SIZES + dim];
  return size;
}

void *tessirRoom(const uint64_t *descriptor, size_t rank, size_t size) {
  size_t bytes = bytesOf(descriptor, rank, size);
  return malloc(bytes > 0 ? bytes : 1);
}

void tessirDeliver(void *target, const uint64_t *descriptor, size_t rank, size_t size, bool isBoolean) {
  size_t bytes = bytesOf(descriptor, rank, size);
  if (bytes > 0)
    memcpy(target, (void *)(uintptr_t)descriptor[ALIGNED], bytes);
  for (size_t at = 0; isBoolean && at < bytes; at++)
    ((unsigned char *)target)[at] &= 1;
}

void tessirFreeAll(const uint64_t *allocations, size_t count) {
  for (size_t at = 0; at < count; at++) {
    size_t first = 0;
    while (allocations[first] != allocations[at])
      first++;
    if (first == at)
      free((void *)(uintptr_t)allocations[at]);
  }
}

struct Unranked {
  int64_t rank;
  const int64_t *descriptor;
};

/* The sizes and strides are those from some dimension on, of which `rank` are left. */
static void copyRows(int64_t size, int64_t rank, const int64_t *sizes, const char *from, const int64_t *fromStrides,
                     char *to, const int64_t *toStrides) {
  if (rank == 0) {
    memmove(to, from, size);
  } else if (rank == 1 && *fromStrides == 1 && *toStrides == 1 && *sizes > 0) {
    memmove(to, from, *sizes * size);
  } else {
    for (int64_t row = 0; row < *sizes; row++)
      copyRows(size, rank - 1, sizes + 1, from + row * *fromStrides * size, fromStrides + 1,
               to + row * *toStrides * size, toStrides + 1);
  }
}

void memrefCopy(int64_t size, const struct Unranked *source, const struct Unranked *target) {
  int64_t rank = source->rank;
  const int64_t *from = source->descriptor;
  const int64_t *to = target->descriptor;
  copyRows(size, rank, from + SIZES, (char *)from[ALIGNED] + from[OFFSET] * size, from + SIZES + rank,
           (char *)to[ALIGNED] + to[OFFSET] * size, to + SIZES + rank);
}
