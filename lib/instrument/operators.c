#include "instrument/operators.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The runtime's own are weak, or in a shared library. */
#define ADD_REPLACED(bits)                                                                         \
  static void add_replaced_##bits(const char *file, fk_strings *names) {                           \
    const Elf##bits##_Ehdr *header = (const void *)file;                                           \
    const Elf##bits##_Shdr *sections = (const void *)(file + header->e_shoff);                     \
    for (const Elf##bits##_Shdr *table = sections; table < sections + header->e_shnum; table++) {  \
      const Elf##bits##_Sym *symbols = (const void *)(file + table->sh_offset);                    \
      for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols;     \
           i++) {                                                                                  \
        if (symbols[i].st_shndx != SHN_UNDEF && ELF32_ST_BIND(symbols[i].st_info) == STB_GLOBAL) { \
          add_form(file + sections[table->sh_link].sh_offset + symbols[i].st_name, names);         \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

/* Adds the macro by which operators.cpp knows the form, if the symbol is a replaceable one. */
static void add_form(const char *symbol, fk_strings *macros) {
  static const char *const operators[][2] = {
      {"_Znw", "NEW"}, {"_Zna", "NEW_ARRAY"}, {"_ZdlPv", "DELETE"}, {"_ZdaPv", "DELETE_ARRAY"}};
  static const char *const parameters[][2] = {
      {"", ""},
      {"RKSt9nothrow_t", "_NOTHROW"},
      {"St11align_val_t", "_ALIGNED"},
      {"St11align_val_tRKSt9nothrow_t", "_ALIGNED_NOTHROW"}};
  for (size_t i = 0; i < FK_COUNT(operators); i++) {
    const char *rest =
        fk_starts_with(symbol, operators[i][0]) ? symbol + strlen(operators[i][0]) : "?";
    bool has_size = *rest == 'm' || *rest == 'j';
    for (size_t k = 0; k < FK_COUNT(parameters); k++) {
      if (fk_equal(rest + has_size, parameters[k][0])) {
        fk_strings_printf(macros, "-DHAS_%s%s%s", operators[i][1],
                          has_size && operators[i][1][0] == 'D' ? "_SIZED" : "", parameters[k][1]);
        fk_strings_add_once(macros, k < 2 ? "-DREPLACES_PLAIN" : "-DREPLACES_ALIGNED");
      }
    }
  }
}

ADD_REPLACED(32)
ADD_REPLACED(64)

bool fk_complete_operators(const char *executable, fk_strings *arguments) {
  FK_STRINGS(macros);
  int descriptor = open(executable, O_RDONLY | O_CLOEXEC);
  size_t size = (size_t)FK_MAX(lseek(descriptor, 0, SEEK_END), 0);
  char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (file != MAP_FAILED && size > sizeof(Elf64_Ehdr) && memcmp(file, ELFMAG, SELFMAG) == 0) {
    (file[EI_CLASS] == ELFCLASS32 ? add_replaced_32 : add_replaced_64)(file, &macros);
  }
  munmap(file, size);
  close(descriptor);
  if (macros.count > 0) {
    fk_strings_add_all(arguments, &macros);
    fk_strings_add_many(arguments, "-w", "-g0", "-std=gnu++17", "-fexceptions", "-xc++", NULL);
    fk_strings_printf(arguments, "%spp", __FILE__);
  }
  return macros.count > 0;
}
