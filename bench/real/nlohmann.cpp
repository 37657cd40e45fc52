#include <cstdint>
#include <nlohmann/json.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    nlohmann::json::from_cbor(data, data + size).dump();
  } catch (const nlohmann::json::exception &) {
  }
  return 0;
}
