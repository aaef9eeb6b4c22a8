/* What the C functions of a shared library build on. Only those functions are exported. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { tessirOk, tessirBadSize, tessirNoMemory, tessirUnloaded };

/* Calls the compiled function at `index`, after the constructors. Each value is in the low bits of its word. */
int tessirCall(size_t index, const uint64_t *arguments, uint64_t *results);
/* Runs the constructors, unless that has been done. */
int tessirPrepare(void);
/* Takes a number of threads, or 0 for one on each core. */
void tessirSetThreads(int count);

/* Completes the descriptor of a row-major buffer, which has its sizes. False if no buffer can have those. */
bool tessirDescribe(uint64_t *descriptor, size_t rank, const void *elements, size_t size);
/* Room for the elements of a returned buffer, from `malloc`. */
void *tessirRoom(const uint64_t *descriptor, size_t rank, size_t size);
/* Copies the elements of a returned buffer. Booleans keep only their lowest bit. */
void tessirDeliver(void *target, const uint64_t *descriptor, size_t rank, size_t size, bool isBoolean);
/* Frees returned buffers, of which two may be one. */
void tessirFreeAll(const uint64_t *allocations, size_t count);
