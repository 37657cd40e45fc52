#include "instrument/symbols.h"
#include "support/bytes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define VISIT_TABLES(bits)                                                                         \
  static void visit_tables_##bits(char *file, void (*visit)(const fk_symbol *, void *),            \
                                  void *context) {                                                 \
    const Elf##bits##_Ehdr *header = (const void *)file;                                           \
    const Elf##bits##_Shdr *sections = (const void *)(file + header->e_shoff);                     \
    for (const Elf##bits##_Shdr *table = sections; table < sections + header->e_shnum; table++) {  \
      Elf##bits##_Sym *symbols = (void *)(file + table->sh_offset);                                \
      for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols;     \
           i++) {                                                                                  \
        fk_symbol symbol = {file + sections[table->sh_link].sh_offset + symbols[i].st_name,        \
                            &symbols[i].st_info, symbols[i].st_shndx};                             \
        visit(&symbol, context);                                                                   \
      }                                                                                            \
    }                                                                                              \
  }
VISIT_TABLES(32)
VISIT_TABLES(64)

void fk_visit_symbols(const char *path, bool edit,
                      void (*visit)(const fk_symbol *symbol, void *context), void *context) {
  int descriptor = open(path, (edit ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  size_t size = (size_t)FK_MAX(lseek(descriptor, 0, SEEK_END), 0);
  char *file = mmap(NULL, size, PROT_READ | (edit ? PROT_WRITE : 0), MAP_SHARED, descriptor, 0);
  if (file != MAP_FAILED && size > sizeof(Elf64_Ehdr) && memcmp(file, ELFMAG, SELFMAG) == 0) {
    (file[EI_CLASS] == ELFCLASS32 ? visit_tables_32 : visit_tables_64)(file, visit, context);
  }
  munmap(file, size);
  close(descriptor);
}
