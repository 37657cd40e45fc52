// The forms of operator new and delete that a program has not replaced, as the standard has them.
// operators.c defines a macro for each form that the program has.
#include <cstdlib>
#include <new>

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

namespace {

template <class Allocate> void *insist(Allocate allocate) {
  void *block = allocate();
  for (; block == nullptr; block = allocate()) {
    if (std::get_new_handler() == nullptr) {
      throw std::bad_alloc();
    }
    std::get_new_handler()();
  }
  return block;
}

template <class Allocate> void *or_null(Allocate allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

} // namespace

// NOLINTBEGIN(cert-dcl54-cpp,misc-new-delete-overloads): the program has the other of a pair
// clang-format off
#ifdef REPLACES_PLAIN
#ifndef HAS_NEW
void *operator new(size_t size) { return insist([=] { return std::malloc(size > 0 ? size : 1); }); }
#endif
#ifndef HAS_NEW_ARRAY
void *operator new[](size_t size) { return operator new(size); }
#endif
#ifndef HAS_NEW_NOTHROW
void *operator new(size_t size, const nothrow_t &) noexcept {
  return or_null([=] { return operator new(size); });
}
#endif
#ifndef HAS_NEW_ARRAY_NOTHROW
void *operator new[](size_t size, const nothrow_t &) noexcept {
  return or_null([=] { return operator new[](size); });
}
#endif
#ifndef HAS_DELETE
void operator delete(void *block) noexcept { std::free(block); }
#endif
#ifndef HAS_DELETE_ARRAY
void operator delete[](void *block) noexcept { operator delete(block); }
#endif
#ifndef HAS_DELETE_SIZED
void operator delete(void *block, size_t) noexcept { operator delete(block); }
#endif
#ifndef HAS_DELETE_ARRAY_SIZED
void operator delete[](void *block, size_t) noexcept { operator delete[](block); }
#endif
#ifndef HAS_DELETE_NOTHROW
void operator delete(void *block, const nothrow_t &) noexcept { operator delete(block); }
#endif
#ifndef HAS_DELETE_ARRAY_NOTHROW
void operator delete[](void *block, const nothrow_t &) noexcept { operator delete[](block); }
#endif
#endif

#ifdef REPLACES_ALIGNED
#ifndef HAS_NEW_ALIGNED
void *operator new(size_t size, align_val_t to) {
  const size_t alignment = size_t(to) > sizeof(void *) ? size_t(to) : sizeof(void *);
  return insist([=] {
    void *block = nullptr;
    return posix_memalign(&block, alignment, size > 0 ? size : 1) == 0 ? block : nullptr;
  });
}
#endif
#ifndef HAS_NEW_ARRAY_ALIGNED
void *operator new[](size_t size, align_val_t to) { return operator new(size, to); }
#endif
#ifndef HAS_NEW_ALIGNED_NOTHROW
void *operator new(size_t size, align_val_t to, const nothrow_t &) noexcept {
  return or_null([=] { return operator new(size, to); });
}
#endif
#ifndef HAS_NEW_ARRAY_ALIGNED_NOTHROW
void *operator new[](size_t size, align_val_t to, const nothrow_t &) noexcept {
  return or_null([=] { return operator new[](size, to); });
}
#endif
#ifndef HAS_DELETE_ALIGNED
void operator delete(void *block, align_val_t) noexcept { std::free(block); }
#endif
#ifndef HAS_DELETE_ARRAY_ALIGNED
void operator delete[](void *block, align_val_t to) noexcept { operator delete(block, to); }
#endif
#ifndef HAS_DELETE_SIZED_ALIGNED
void operator delete(void *block, size_t, align_val_t to) noexcept { operator delete(block, to); }
#endif
#ifndef HAS_DELETE_ARRAY_SIZED_ALIGNED
void operator delete[](void *block, size_t, align_val_t to) noexcept { operator delete[](block, to); }
#endif
#ifndef HAS_DELETE_ALIGNED_NOTHROW
void operator delete(void *block, align_val_t to, const nothrow_t &) noexcept {
  operator delete(block, to);
}
#endif
#ifndef HAS_DELETE_ARRAY_ALIGNED_NOTHROW
void operator delete[](void *block, align_val_t to, const nothrow_t &) noexcept {
  operator delete[](block, to);
}
#endif
#endif
// clang-format on
// NOLINTEND(cert-dcl54-cpp,misc-new-delete-overloads)
