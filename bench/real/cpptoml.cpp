#include <cstdint>
#include <limits>
#include <sstream>

#include <cpptoml.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::istringstream text(std::string(data, data + size));
  try {
    cpptoml::parser(text).parse();
  } catch (const std::exception &) {
  }
  return 0;
}
