#include "instrument/rename.h"
#include "instrument/flags.h"
#include "instrument/symbols.h"

static const char failable_functions[] =
    " malloc calloc realloc reallocarray aligned_alloc memalign posix_memalign strdup strndup"
    " wcsdup asprintf vasprintf open_memstream mmap mmap64"
    " open open64 openat openat64 creat creat64 mkstemp mkstemp64 fopen fopen64 tmpfile tmpfile64"
    " fdopen lseek lseek64 fseek fseeko fseeko64 ftell ftello ftello64 fflush fsync fdatasync"
    " opendir close fclose rename renameat"
    " read readv pread pread64 fread fread_unlocked fgetc getc fgets getline getdelim __getdelim"
    " write writev pwrite pwrite64 fwrite fwrite_unlocked fputc putc fputs fprintf vfprintf ";

typedef struct renaming {
  bool exceptions;
  fk_strings options;
} renaming;

static void add_if_failable(fk_symbol *symbol, void *context) {
  static const char *const throwing[] = {"_Zn[wa][mj]", "_Zn[wa][mj]St11align_val_t", NULL};
  static const char *const quiet[] = {"_Zn[wa][mj]RKSt9nothrow_t",
                                      "_Zn[wa][mj]St11align_val_tRKSt9nothrow_t", NULL};
  renaming *self = context;
  FK_AUTO char *word = fk_format(" %s ", symbol->name);
  if (symbol->section == SHN_UNDEF &&
      (fk_contains(failable_functions, word) || fk_matches_any(symbol->name, quiet) ||
       (self->exceptions && fk_matches_any(symbol->name, throwing)))) {
    fk_strings_printf(&self->options, "--redefine-sym=%s=fk_inject_%s", symbol->name, symbol->name);
  }
}

void fk_plan_renaming(const char *object, bool exceptions, fk_strings *command) {
  renaming self = {exceptions, {0}};
  fk_visit_symbols(object, false, add_if_failable, &self);
  if (self.options.count > 0) {
    fk_strings_add(command, "objcopy");
    fk_strings_add_all(command, &self.options);
    fk_strings_add(command, object);
  }
  fk_strings_free(&self.options);
}
