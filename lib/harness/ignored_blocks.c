#include "harness/ignored_blocks.h"
#include "harness/sanitizer.h"

#if defined(__ELF__)
#include <sys/mman.h>

enum {
  MOST_BLOCKS = 16 * 1024 * 1024,
  BLOCK_OVERHEAD = 128,
  MUCH = 32 * 1024 * 1024
};

FK_SANITIZER(int, __sanitizer_get_ownership, (const volatile void *block));
FK_SANITIZER(size_t, __sanitizer_get_allocated_size, (const volatile void *block));
FK_SANITIZER(void, __lsan_ignore_object, (const volatile void *block));

static const volatile void **blocks; /* mapped, so that the leak check does not see them */
static size_t block_count;
static size_t ignored_size;

static void note_block(const volatile void *block, size_t size) {
  size_t at = __atomic_fetch_add(&block_count, 1, __ATOMIC_RELAXED);
  (void)size;
  if (at < MOST_BLOCKS) {
    blocks[at] = block;
  }
}

static void note_nothing(const volatile void *block) {
  (void)block;
}

void fk_watch_blocks(void) {
  if (blocks == NULL && __lsan_ignore_object != NULL) {
    blocks = mmap(NULL, MOST_BLOCKS * sizeof *blocks, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (blocks != MAP_FAILED) {
      __sanitizer_install_malloc_and_free_hooks(note_block, note_nothing);
    }
  }
  block_count = 0;
}

void fk_ignore_blocks(void) {
  for (size_t i = 0; i < block_count && i < MOST_BLOCKS; i++) {
    if (__sanitizer_get_ownership(blocks[i]) != 0) {
      ignored_size += __sanitizer_get_allocated_size(blocks[i]) + BLOCK_OVERHEAD;
      __lsan_ignore_object(blocks[i]);
    }
  }
}

bool fk_has_ignored_much(void) {
  return ignored_size > MUCH;
}
#else
void fk_watch_blocks(void) {}

void fk_ignore_blocks(void) {}

bool fk_has_ignored_much(void) {
  return false;
}
#endif
