/* The input is a pattern, and is also the text that it is matched with. */
#ifndef PCRE2_CODE_UNIT_WIDTH
#define PCRE2_CODE_UNIT_WIDTH 8
#endif
#include <pcre2.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int error = 0;
  size_t offset = 0;
  pcre2_code *pattern = pcre2_compile(data, size, PCRE2_NEVER_BACKSLASH_C, &error, &offset, NULL);
  if (pattern != NULL) {
    pcre2_match_data *match = pcre2_match_data_create(16, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(limits, 200);
    pcre2_match(pattern, data, size < 256 ? size : 256, 0, 0, match, limits);
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
  }
  return 0;
}
