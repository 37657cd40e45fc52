#define TINYOBJLOADER_IMPLEMENTATION
#include <cstdint>
#include <tiny_obj_loader.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string text(data, data + size);
  tinyobj::ObjReader().ParseFromString(text, text);
  return 0;
}
