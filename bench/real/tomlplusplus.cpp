#include <cstdint>
#include <sstream>
#include <toml++/toml.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    std::ostringstream() << toml::parse(
        std::string_view(reinterpret_cast<const char *>(data), size));
  } catch (const toml::parse_error &) {
  }
  return 0;
}
