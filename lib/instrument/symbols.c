#include "instrument/symbols.h"
#include "support/bytes.h"

#include <ar.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define VISIT_TABLES(bits)                                                                         \
  static void visit_tables_##bits(char *file, fk_symbol_visitor *visit, void *context) {           \
    const Elf##bits##_Ehdr *header = (const void *)file;                                           \
    const Elf##bits##_Shdr *sections = (const void *)(file + header->e_shoff);                     \
    for (const Elf##bits##_Shdr *table = sections; table < sections + header->e_shnum; table++) {  \
      Elf##bits##_Sym *entry = (void *)(file + table->sh_offset);                                  \
      for (size_t left = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof *entry : 0;        \
           left > 0; left--, entry++) {                                                            \
        fk_symbol symbol = {file + sections[table->sh_link].sh_offset + entry->st_name,            \
                            ELF32_ST_BIND(entry->st_info), entry->st_shndx, entry->st_size};       \
        visit(&symbol, context);                                                                   \
        entry->st_info = (uint8_t)ELF32_ST_INFO(symbol.binding, ELF32_ST_TYPE(entry->st_info));    \
        entry->st_size = (uint##bits##_t)symbol.size;                                              \
      }                                                                                            \
    }                                                                                              \
  }
VISIT_TABLES(32)
VISIT_TABLES(64)

static void visit_file(char *file, size_t size, fk_symbol_visitor *visit, void *context) {
  if (size > sizeof(Elf64_Ehdr) && memcmp(file, ELFMAG, SELFMAG) == 0) {
    (file[EI_CLASS] == ELFCLASS32 ? visit_tables_32 : visit_tables_64)(file, visit, context);
  } else if (size > SARMAG && memcmp(file, ARMAG, SARMAG) == 0) {
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
      size_t length = strtoul(((const struct ar_hdr *)(file + at))->ar_size, NULL, 10);
      at += sizeof(struct ar_hdr);
      visit_file(file + at, FK_MIN(length, size - at), visit, context);
      at += length + length % 2;
    }
  }
}

void fk_visit_symbols(const char *path, bool edit, fk_symbol_visitor *visit, void *context) {
  int descriptor = open(path, (edit ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  size_t size = (size_t)FK_MAX(lseek(descriptor, 0, SEEK_END), 0);
  char *file =
      mmap(NULL, size, PROT_READ | PROT_WRITE, edit ? MAP_SHARED : MAP_PRIVATE, descriptor, 0);
  if (file != MAP_FAILED) {
    visit_file(file, size, visit, context);
    munmap(file, size);
  }
  close(descriptor);
}
