/* Reads this process's own memory, symbols and files, without trusting an address or a path. */
#include "capture/hook.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *module_file;
static uintptr_t module_base;

static int map_if_own(struct dl_phdr_info *module, size_t size, void *own) {
  (void)size;
  for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
       part++) {
    if (part->p_type == PT_LOAD &&
        (uintptr_t)own - module->dlpi_addr - part->p_vaddr < part->p_memsz) {
      int file = open(module->dlpi_name[0] != '\0' ? module->dlpi_name : "/proc/self/exe",
                      O_RDONLY | O_CLOEXEC);
      void *bytes = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
      close(file);
      module_file = bytes != MAP_FAILED ? bytes : NULL;
      module_base = module->dlpi_addr;
      return 1;
    }
  }
  return 0;
}

bool fk_find_symbol(const char *name, uintptr_t address, fk_symbol *found) {
  if (module_file == NULL && (dl_iterate_phdr(map_if_own, &module_base), module_file == NULL)) {
    return false;
  }
  const ElfW(Ehdr) *head = (const void *)module_file;
  const ElfW(Shdr) *sections = (const void *)(module_file + head->e_shoff);
  for (const ElfW(Shdr) *table = sections; table < sections + head->e_shnum; table++) {
    const ElfW(Sym) *symbols = (const void *)(module_file + table->sh_offset);
    for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols; i++) {
      *found = (fk_symbol){module_file + sections[table->sh_link].sh_offset + symbols[i].st_name,
                           module_base + symbols[i].st_value, symbols[i].st_size};
      if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && found->size > 0 &&
          (name != NULL ? strcmp(found->name, name) == 0 : address - found->start < found->size)) {
        return true;
      }
    }
  }
  return false;
}

static size_t read_at(const char *path, uintptr_t offset, void *to, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t count = pread(file, to, size, (off_t)offset);
  close(file);
  return count > 0 ? (size_t)count : 0;
}

size_t fk_peek(uintptr_t address, void *to, size_t size) {
  return address > UINT16_MAX ? read_at("/proc/self/mem", address, to, size) : 0;
}

uintptr_t fk_value_at(const uintptr_t *arguments, unsigned place) {
  uintptr_t argument = arguments[place / FK_PLACES_OF_ONE];
  uintptr_t word = 0;
  if (place % FK_PLACES_OF_ONE == 0) {
    return argument;
  }
  fk_peek(argument + (place % FK_PLACES_OF_ONE - 1) * sizeof word, &word, sizeof word);
  return word;
}

size_t fk_peek_file(const char *path, void *to, size_t size) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? read_at(path, 0, to, size) : 0;
}
