/* TSan ignores atomic_thread_fence(), and so reports races in correct code. These hooks, by --wrap,
 * move a fence's order onto the atomic operations beside it. Each module has its own copy.
 *
 * A hook must end in a tail call, because TSan takes the return address for the place of an access.
 */
#include <stdbool.h>
#include <stdint.h>

#if defined(FK_IN_EXECUTABLE) /* as in module_hooks.c */
#define OWN
#else
#define OWN __attribute__((visibility("hidden")))
#endif

enum {
  REMEMBERED_READS = 16
};

void __tsan_acquire(void *address);
void __real___tsan_atomic_thread_fence(int order);
OWN void __wrap___tsan_atomic_thread_fence(int order);

static _Thread_local struct {
  void *reads[REMEMBERED_READS]; /* since the last fence that acquires */
  unsigned next;
  bool releases; /* a fence has made every later write release */
} fenced;

static void note_read(void *address) {
  if (fenced.reads[(fenced.next - 1) % REMEMBERED_READS] != address) {
    fenced.reads[fenced.next++ % REMEMBERED_READS] = address;
  }
}

static int order_of_write(int order) {
  if (!fenced.releases || order >= __ATOMIC_RELEASE) {
    return order;
  }
  return order == __ATOMIC_RELAXED ? __ATOMIC_RELEASE : __ATOMIC_ACQ_REL;
}

void __wrap___tsan_atomic_thread_fence(int order) {
  bool acquires = order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
  for (int i = 0; acquires && i < REMEMBERED_READS; i++) {
    if (fenced.reads[i] != 0) {
      __tsan_acquire(fenced.reads[i]);
      fenced.reads[i] = 0;
    }
  }
  fenced.releases = fenced.releases || order >= __ATOMIC_RELEASE;
  __real___tsan_atomic_thread_fence(order);
}

#define HOOK(type, name, ...)                                                                      \
  type __real___tsan_atomic##name(__VA_ARGS__);                                                    \
  OWN type __wrap___tsan_atomic##name(__VA_ARGS__);                                                \
  type __wrap___tsan_atomic##name(__VA_ARGS__)

#define UPDATE(type, name)                                                                         \
  HOOK(type, name, void *address, type value, int order) {                                         \
    note_read(address);                                                                            \
    return __real___tsan_atomic##name(address, value, order_of_write(order));                      \
  }

#define HOOKS(type, bits)                                                                          \
  HOOK(type, bits##_load, void *address, int order) {                                              \
    note_read(address);                                                                            \
    return __real___tsan_atomic##bits##_load(address, order);                                      \
  }                                                                                                \
  HOOK(void, bits##_store, void *address, type value, int order) {                                 \
    __real___tsan_atomic##bits##_store(address, value, order_of_write(order));                     \
  }                                                                                                \
  HOOK(type, bits##_compare_exchange_val, void *address, type old, type value, int order,          \
       int otherwise) {                                                                            \
    note_read(address);                                                                            \
    return __real___tsan_atomic##bits##_compare_exchange_val(address, old, value,                  \
                                                             order_of_write(order), otherwise);    \
  }                                                                                                \
  UPDATE(type, bits##_exchange)                                                                    \
  UPDATE(type, bits##_fetch_add)                                                                   \
  UPDATE(type, bits##_fetch_sub)                                                                   \
  UPDATE(type, bits##_fetch_and)                                                                   \
  UPDATE(type, bits##_fetch_or)                                                                    \
  UPDATE(type, bits##_fetch_xor)

HOOKS(uint8_t, 8)
HOOKS(uint16_t, 16)
HOOKS(uint32_t, 32)
HOOKS(uint64_t, 64)
