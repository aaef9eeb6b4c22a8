// A stand-in for the CUDA driver. Device memory is the heap, work is done at once, and calls are logged to standard
// error. It cannot run PTX: every kernel adds its first memref<?xf32> to its second, one element for each thread.
// It refuses a handle of the wrong kind or one that has been destroyed, and memory that is registered twice.
// MOCK_FAIL names a function that fails, or is "kernels" to have launches do nothing, and allocations and copies logged.
// MOCK_CAPABILITY is the card's.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *context;
static int live;

#define LOG(...) fprintf(stderr, __VA_ARGS__)
#define MAY_FAIL(status) if (getenv("MOCK_FAIL") && !strcmp(getenv("MOCK_FAIL"), __func__)) return status
#define RUNS_NO_KERNELS !strcmp(getenv("MOCK_FAIL"), "kernels")
#define IN_CONTEXT if (!context) return 201

static int make(void **handle, size_t bytes) { IN_CONTEXT; live++; *handle = malloc(bytes); return 0; }
static int release(void *handle) { IN_CONTEXT; live--; free(handle); return 0; }
__attribute__((destructor)) static void count(void) { if (context) LOG("live %d\n", live); }

int cuGetErrorName(int status, const char **name) { *name = status == 100 ? "NO_DEVICE" : "FAULT"; return 0; }
int cuGetErrorString(int status, const char **text) { *text = "the mock says no"; return 0; }
int cuInit(unsigned flags) { MAY_FAIL(100); return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return ordinal < 2 ? 0 : 101; }
int cuDeviceGetAttribute(int *value, int which, int device) {
  int capability = atoi(getenv("MOCK_CAPABILITY"));
  *value = which == 75 ? capability / 10 : capability % 10;
  return 0;
}
int cuDevicePrimaryCtxRetain(void **made, int device) { *made = (void *)(intptr_t)(device + 1); return 0; }
int cuCtxSetCurrent(void *own) { context = own; return 0; }

int cuModuleLoadDataEx(void **module, const char *ptx, unsigned count, int *options, void **values) {
  if (options[0] == 5) strcpy(values[0], "line 1: the mock's log");
  MAY_FAIL(218);
  const char *target = strstr(ptx, ".target");
  LOG("load %.*s on device %d\n", (int)strcspn(target, "\n"), target, (int)(intptr_t)context - 1);
  return make(module, strlen(ptx) + 1) || !strcpy(*module, ptx);
}
int cuModuleUnload(void *module) { return release(module); }
int cuModuleGetFunction(void **function, char *module, const char *name) {
  char entry[256];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  return (*function = strstr(module, entry)) ? 0 : 500;
}
int cuFuncSetAttribute(void *function, int which, int value) { LOG("attribute %d = %d\n", which, value); return 0; }
int cuLaunchKernel(void *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **arguments, void **extra) {
  MAY_FAIL(700);
  LOG("launch %u %u %u, %u %u %u, %u\n", gx, gy, gz, bx, by, bz, shared);
  if (RUNS_NO_KERNELS) return 0;
  // A memref is five arguments, of which the second is the address of its data.
  float *from = *(float **)arguments[1], *to = *(float **)arguments[6];
  for (unsigned i = 0; i < gx * bx; i++) to[i] += from[i];
  return 0;
}
struct config { unsigned sizes[7]; void *stream; struct { int id, pad; unsigned x, y, z; } *attribute; unsigned count; };
int cuLaunchKernelEx(struct config *c, void *function, void **arguments, void **extra) {
  unsigned *n = c->sizes;
  if (c->count == 1 && c->attribute->id == 4) LOG("clusters %u %u %u\n", c->attribute->x, c->attribute->y, c->attribute->z);
  return cuLaunchKernel(function, n[0], n[1], n[2], n[3], n[4], n[5], n[6], c->stream, arguments, extra);
}

enum kind { DESTROYED, STREAM, EVENT };
#define NEEDS(handle, kind) if (handle ? *(int *)handle != kind : kind != STREAM) return 400

static int create(int **handle, int kind) { return make((void **)handle, sizeof(int)) || !(**handle = kind); }
static int destroy(int *handle, int kind) { return !handle || *handle != kind ? 400 : (live--, *handle = DESTROYED); }

int cuStreamCreate(int **stream, unsigned flags) { return create(stream, STREAM); }
int cuStreamDestroy_v2(int *stream) { return destroy(stream, STREAM); }
int cuStreamSynchronize(void *stream) { NEEDS(stream, STREAM); return 0; }
int cuStreamWaitEvent(void *stream, void *event, unsigned flags) {
  NEEDS(stream, STREAM);
  NEEDS(event, EVENT);
  LOG("wait for an event\n");
  return 0;
}
int cuEventCreate(int **event, unsigned flags) { return create(event, EVENT); }
int cuEventDestroy_v2(int *event) { return destroy(event, EVENT); }
int cuEventSynchronize(void *event) { NEEDS(event, EVENT); return 0; }
int cuEventRecord(void *event, void *stream) { NEEDS(event, EVENT); NEEDS(stream, STREAM); return 0; }

int cuMemAlloc_v2(void **address, size_t bytes) {
  MAY_FAIL(2);
  if (RUNS_NO_KERNELS) LOG("allocate %zu\n", bytes);
  return make(address, bytes);
}
int cuMemAllocManaged(void **address, size_t bytes, unsigned flags) { LOG("managed %zu\n", bytes); return make(address, bytes); }
int cuMemFree_v2(void *address) { return release(address); }
int cuMemcpyAsync(void *to, void *from, size_t bytes, void *stream) {
  NEEDS(stream, STREAM);
  if (RUNS_NO_KERNELS) LOG("copy %zu\n", bytes);
  memcpy(to, from, bytes);
  return 0;
}
int cuMemsetD16Async(uint16_t *to, uint16_t bits, size_t count, void *stream) { while (count--) to[count] = bits; return 0; }
int cuMemsetD32Async(uint32_t *to, uint32_t bits, size_t count, void *stream) { while (count--) to[count] = bits; return 0; }

static struct { char *start, *end; } registered[16];

int cuMemHostRegister_v2(char *start, size_t bytes, unsigned flags) {
  int unused = 0;
  for (int i = 0; i < 16; i++) {
    if (start < registered[i].end && registered[i].start < start + bytes) return 712;
    if (!registered[i].start) unused = i;
  }
  registered[unused].start = start;
  registered[unused].end = start + bytes;
  LOG("register %zu\n", bytes);
  return live++, 0;
}
int cuMemHostUnregister(char *start) {
  for (int i = 0; i < 16; i++)
    if (registered[i].start == start) return registered[i].start = registered[i].end = 0, live--, 0;
  return 713;
}
