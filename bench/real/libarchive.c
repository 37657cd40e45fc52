/* Left out: the filters that start a program, and mtree, which names files. */
#include <archive.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct archive *archive = archive_read_new();
  struct archive_entry *entry = NULL;
  char bytes[4096];
  archive_read_support_format_7zip(archive);
  archive_read_support_format_ar(archive);
  archive_read_support_format_cab(archive);
  archive_read_support_format_cpio(archive);
  archive_read_support_format_lha(archive);
  archive_read_support_format_rar(archive);
  archive_read_support_format_rar5(archive);
  archive_read_support_format_tar(archive);
  archive_read_support_format_zip(archive);
  int entries = archive_read_open_memory(archive, data, size) == ARCHIVE_OK ? 32 : 0;
  while (entries-- > 0 && archive_read_next_header(archive, &entry) >= ARCHIVE_WARN &&
         entry != NULL) {
    for (int i = 0; i < 16 && archive_read_data(archive, bytes, sizeof bytes) > 0;) {
      i++;
    }
    entry = NULL;
  }
  archive_read_free(archive);
  return 0;
}
