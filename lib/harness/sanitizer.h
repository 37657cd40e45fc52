/* The sanitizer runtime's functions. Each is NULL in an executable that lacks it. */
#ifndef FUZZKEEP_HARNESS_SANITIZER_H
#define FUZZKEEP_HARNESS_SANITIZER_H

#include <stddef.h>
#include <stdint.h>

#if defined(__ELF__)
#define FK_SANITIZER(result, name, parameters) __attribute__((weak)) result name parameters
#else
#define FK_SANITIZER(result, name, parameters) static result(*name) parameters
#endif

FK_SANITIZER(void, __sanitizer_print_stack_trace, (void));
FK_SANITIZER(int, __lsan_do_recoverable_leak_check, (void));
FK_SANITIZER(int, __sanitizer_install_malloc_and_free_hooks,
             (void (*allocated)(const volatile void *, size_t),
              void (*freed)(const volatile void *)));
FK_SANITIZER(int, __sanitizer_get_module_and_offset_for_pc,
             (void *place, char *module, size_t size, void **offset));
FK_SANITIZER(void, __sanitizer_symbolize_pc,
             (void *place, const char *format, char *text, size_t size));
FK_SANITIZER(void, __asan_handle_no_return, (void));
FK_SANITIZER(uintptr_t, __asan_stack_malloc_0, (uintptr_t size));
FK_SANITIZER(void, __asan_stack_free_0, (uintptr_t frame, uintptr_t size));
FK_SANITIZER(void *, __asan_region_is_poisoned, (void *start, size_t size));
FK_SANITIZER(void, __asan_poison_memory_region, (const volatile void *start, size_t size));
FK_SANITIZER(void, __asan_unpoison_memory_region, (const volatile void *start, size_t size));
FK_SANITIZER(intptr_t, __msan_test_shadow, (const volatile void *start, size_t size));
FK_SANITIZER(int, __llvm_profile_dump, (void));
/* The project may define these. */
FK_SANITIZER(const char *, __asan_default_options, (void));
FK_SANITIZER(const char *, __lsan_default_options, (void));
FK_SANITIZER(const char *, __ubsan_default_options, (void));
FK_SANITIZER(const char *, __asan_default_suppressions, (void));
FK_SANITIZER(const char *, __lsan_default_suppressions, (void));
FK_SANITIZER(int, __lsan_is_turned_off, (void));
FK_SANITIZER(size_t, __sanitizer_get_current_allocated_bytes, (void));

#endif
