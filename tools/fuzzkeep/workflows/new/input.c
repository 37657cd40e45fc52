/* Finds the parameter that takes the input, and the length that goes with each buffer. */
#include "core/words.h"
#include "workflows/new/conventions.h"
#include "workflows/new/draft.h"

#include <stdlib.h>
#include <string.h>

#define LENGTH_WORDS                                                                               \
  "*len *length *size *sz siz count cnt bytes nbytes n nb cb l num cap *capacity avail*"
#define OUTPUT_WORDS "out* dst* dest* result cap *capacity max"
#define PATH_NAMES "filename fname filepath pathname"
#define TEXT_NAMES "text s str string input line data src source *buf *buffer content* expr* query"
#define OUTPUT_SIZE "65536"

enum {
  NOWHERE = FK_MOST_PARAMETERS
};

typedef struct pairing {
  fk_draft *draft;
  const fk_parameter *at;
  size_t count;
  size_t length_of[FK_MOST_PARAMETERS]; /* the parameter that says where each buffer ends */
  bool is_length[FK_MOST_PARAMETERS];
  char **arguments;
} pairing;

static bool is_buffer(const fk_parameter *parameter) {
  const fk_type *type = &parameter->type;
  return type->pointers == 1 && !type->reference &&
         (type->base == FK_TYPE_CHAR || type->base == FK_TYPE_BYTE || type->base == FK_TYPE_VOID);
}

/* After a string, `tab_size` is no length. */
static bool names_only(const char *length, const fk_parameter *buffer) {
  FK_STRINGS(words);
  fk_words_of(length, &words);
  for (size_t i = 0; i < words.count; i++) {
    if (!fk_is_one_of(words.items[i], LENGTH_WORDS
                      " in input src source data buf* text str* *compressed encoded of i u") &&
        !fk_has_word(buffer->name, words.items[i]) &&
        (buffer->type.constant || !fk_is_one_of(words.items[i], OUTPUT_WORDS))) {
      return false;
    }
  }
  return true;
}

static bool can_be_length(const pairing *self, size_t index, size_t buffer) {
  if (index >= self->count || self->is_length[index]) {
    return false;
  }
  const fk_parameter *length = &self->at[index];
  const fk_type *type = &length->type;
  bool of_text = self->at[buffer].type.base == FK_TYPE_CHAR;
  if ((type->base != FK_TYPE_INTEGER && (type->base != FK_TYPE_BYTE || type->pointers > 0)) ||
      type->pointers > 1) {
    return false;
  }
  bool constant = self->at[buffer].type.constant;
  bool by_value = type->pointers == 0 && !type->reference;
  if (fk_has_word(length->name, LENGTH_WORDS) &&
      (!of_text || names_only(length->name, &self->at[buffer]))) {
    return by_value || !of_text ||
           !constant; /* beside a string, one that is written is that of something else */
  }
  /* The name leaves it open. Text then gets a zero after it too, so that it is right either way. */
  bool is_size = fk_is_one_of(type->name, "*size_t unsigned?long") ||
                 fk_has_word(length->name, LENGTH_WORDS) || (length->name[0] == '\0' && !of_text);
  return by_value && is_size && (constant || length->name[0] == '\0') &&
         !fk_has_word(
             length->name,
             "flag* flg opt* mask mode depth indent tab level off offset pos* index idx start "
             "line column width height max limit seed out* dst dest*");
}

static void pair(pairing *self, size_t buffer, size_t length) {
  self->length_of[buffer] = length;
  self->is_length[length] = true;
}

static void find_lengths(pairing *self) {
  bool length_first = false;
  for (size_t i = 0; i < self->count; i++) {
    if (!is_buffer(&self->at[i]) || self->is_length[i] || self->length_of[i] != NOWHERE) {
      continue;
    }
    const fk_parameter *next =
        i + 1 < self->count && is_buffer(&self->at[i + 1]) ? &self->at[i + 1] : NULL;
    bool is_range = next != NULL && fk_equal(next->type.written, self->at[i].type.written) &&
                    fk_has_word(next->name, "end last stop limit");
    if (!is_range && next != NULL && self->at[i].type.constant && !next->type.constant &&
        can_be_length(self, i + 2, i) && can_be_length(self, i + 3, i + 1) &&
        fk_has_word(self->at[i + 3].name, OUTPUT_WORDS)) {
      pair(self, i, i + 2);
      pair(self, i + 1, i + 3);
    } else if (!is_range && can_be_length(self, i - 1, i) &&
               (length_first || i == 1 || !can_be_length(self, i + 1, i))) {
      pair(self, i, i - 1);
      length_first = true;
    } else if (is_range || can_be_length(self, i + 1, i)) {
      pair(self, i, i + 1);
    }
  }
}

static bool is_path(const pairing *self, const fk_parameter *parameter) {
  const fk_function *function = self->draft->function;
  return fk_has_word(parameter->name, PATH_NAMES) ||
         (fk_draft_opens(self->draft) &&
          (fk_has_word(parameter->name, "*path *file fn") ||
           fk_has_word(function->name, "*file path *open") ||
           (!fk_has_word(parameter->name, TEXT_NAMES) &&
            (!fk_is_parser(function) || fk_has_word(function->name, "read load")) &&
            !fk_has_word(function->name, TEXT_NAMES " mem*"))));
}

/* Whether a buffer that is not const holds what the function reads. */
static bool is_read(const pairing *self, size_t index) {
  const fk_function *function = self->draft->function;
  const char *name = self->at[index].name;
  size_t length = self->length_of[index];
  if (fk_has_word(name, OUTPUT_WORDS " err*") ||
      (length != NOWHERE && fk_has_word(self->at[length].name, OUTPUT_WORDS)) ||
      (fk_has_word(function->name, "read") && fk_has_word(name, "*buf *buffer"))) {
    return false;
  }
  /* Without a length, a buffer that is only written would be too small. */
  return fk_is_parser(function) ||
         (self->at[index].type.base != FK_TYPE_VOID && !fk_is_no_parser(function) &&
          !fk_has_word(function->name, "fill format to random* generate copy name recv") &&
          (length != NOWHERE ||
           (self->count == 1 && fk_has_word(name, "text s str string input line"))));
}

static fk_intake intake_of(const pairing *self, size_t index) {
  const fk_function *function = self->draft->function;
  const fk_parameter *parameter = &self->at[index];
  const fk_type *type = &parameter->type;
  bool reads = type->constant || is_read(self, index);
  bool value = type->pointers == 0 && (type->constant || !type->reference || type->temporary);
  bool writer = !fk_is_parser(function) && !fk_has_word(parameter->name, "in input src source") &&
                (fk_has_word(function->name, "write* print* dump* save emit* log* serial* export "
                                             "store create to set add remove delete") ||
                 fk_has_word(parameter->name, OUTPUT_WORDS));
  bool text = type->base == FK_TYPE_STRING || type->base == FK_TYPE_VIEW;
  if (self->is_length[index]) {
    return FK_INTAKE_NONE;
  }
  if (is_buffer(parameter) && self->length_of[index] != NOWHERE) {
    return reads ? FK_INTAKE_BYTES : FK_INTAKE_NONE;
  }
  if (type->base == FK_TYPE_PATH && value) {
    return writer ? FK_INTAKE_NONE : FK_INTAKE_PATH;
  }
  if ((text && value) ||
      (is_buffer(parameter) && type->base == FK_TYPE_CHAR && reads && !parameter->is_array)) {
    return !is_path(self, parameter) ? (text ? FK_INTAKE_BYTES : FK_INTAKE_TEXT)
           : writer                  ? FK_INTAKE_NONE
                                     : FK_INTAKE_PATH;
  }
  if ((type->base == FK_TYPE_VECTOR && value) ||
      (type->base == FK_TYPE_SPAN && value && type->constant)) {
    return FK_INTAKE_BYTES;
  }
  return type->base == FK_TYPE_ISTREAM && type->reference               ? FK_INTAKE_STREAM
         : type->base == FK_TYPE_FILE && type->pointers == 1 && !writer ? FK_INTAKE_FILE
                                                                        : FK_INTAKE_NONE;
}

/* The input, or the harness's copy of it, as a pointer to `type`. */
static char *as_pointer(const fk_draft *draft, const fk_type *type) {
  const char *value = draft->copies ? "copy" : "data";
  return type->base == FK_TYPE_VOID || fk_equal(type->name, "uint8_t") ||
                 fk_equal(type->name, "unsigned char")
             ? fk_copy(value)
             : fk_draft_cast(draft, "reinterpret", fk_draft_type(draft, type, 1), value);
}

static void pass_length(pairing *self, size_t buffer, const char *size) {
  size_t index = self->length_of[buffer];
  fk_type type = self->at[index].type;
  if (is_buffer(&self->at[index])) {
    self->arguments[index] = type.base == FK_TYPE_VOID
                                 ? fk_format("%s + %s", self->draft->copies ? "copy" : "data", size)
                                 : fk_format("%s + %s", self->arguments[buffer], size);
    return;
  }
  type.constant = false;
  if (type.base == FK_TYPE_BYTE || fk_is_one_of(type.name, "*short *16_t")) {
    const char *most = type.base == FK_TYPE_BYTE ? "127" : "32767";
    if (fk_equal(size, "size")) {
      fk_strings_printf(&self->draft->conditions, "size <= %s", most);
    } else {
      size = most;
    }
  }
  char *value = !fk_equal(size, "size") || fk_is_one_of(type.name, "size_t std::size_t")
                    ? fk_copy(size)
                    : fk_draft_cast(self->draft, "static", type.name, size);
  if (type.pointers > 0 || type.reference) {
    const char *name = fk_draft_variable(self->draft, type.name, self->at[index].name, NULL);
    fk_strings_printf(&self->draft->setup, "%s = %s;", name, value);
    free(value);
    value = fk_format("%s%s", type.pointers > 0 ? "&" : "", name);
  }
  self->arguments[index] = value;
}

static void pass_output(pairing *self, size_t index) {
  fk_draft *draft = self->draft;
  fk_type type = self->at[index].type;
  type.name = type.base == FK_TYPE_VOID ? "char" : type.name;
  const char *pointer = fk_draft_type(draft, &type, 1);
  FK_AUTO char *block = fk_draft_cast(draft, "static", pointer, "malloc(" OUTPUT_SIZE ")");
  const char *name = fk_draft_variable(draft, pointer, self->at[index].name, block);
  fk_strings_printf(&draft->cleanup, "free(%s);", name);
  self->arguments[index] = fk_copy(name);
  pass_length(self, index, OUTPUT_SIZE);
}

/* These are ISO C, but for mkstemp(), and a library may ask either for a descriptor. */
static char *pass_file(fk_draft *draft, const fk_type *type) {
  fk_draft_variable(draft, "FILE *", "file", NULL);
  if (draft->intake == FK_INTAKE_PATH) {
    fk_strings_add(&draft->variables, "char path[] = \"/tmp/fuzz-XXXXXX\";");
  }
  fk_strings_add_many(&draft->setup,
                      draft->intake == FK_INTAKE_PATH ? "file = fdopen(mkstemp(path), \"wb\");"
                                                      : "file = tmpfile();",
                      NULL);
  fk_strings_printf(&draft->setup,
                    "if (!file || fwrite(data, 1, size, file) != size || %s != 0) {\n  "
                    "perror(\"the harness cannot write its file\");\n  abort();\n}",
                    draft->intake == FK_INTAKE_PATH ? "fclose(file)" : "fseek(file, 0, SEEK_SET)");
  fk_strings_add(&draft->cleanup,
                 draft->intake == FK_INTAKE_PATH ? "remove(path);" : "fclose(file);");
  return fk_copy(draft->intake == FK_INTAKE_FILE ? "file"
                 : type->base == FK_TYPE_PATH    ? "std::filesystem::path(path)"
                 : type->base == FK_TYPE_STRING  ? "std::string(path)"
                                                 : "path");
}

static char *pass_object(fk_draft *draft, const fk_type *type) {
  fk_type element = {.base = FK_TYPE_CHAR, .name = "char", .constant = true};
  element.name = type->base == FK_TYPE_SPAN || type->base == FK_TYPE_VECTOR ? type->name : "char";
  FK_AUTO char *bytes = as_pointer(draft, &element);
  switch (type->base) {
  case FK_TYPE_SPAN:
    return fk_format("std::span<const %s>(%s, size)", element.name, bytes);
  case FK_TYPE_VECTOR:
    return fk_format("std::vector<%s>(%s, %s + size)", element.name, bytes, bytes);
  case FK_TYPE_ISTREAM:
    fk_strings_printf(&draft->setup, "std::istringstream stream(std::string(%s, size));", bytes);
    return fk_copy("stream");
  default:
    return fk_format("std::%s(%s, size)", type->base == FK_TYPE_VIEW ? "string_view" : "string",
                     bytes);
  }
}

static void pass_input(pairing *self, size_t index) {
  fk_draft *draft = self->draft;
  const fk_type *type = &self->at[index].type;
  bool may_be_either =
      draft->intake == FK_INTAKE_PATH ||
      ((draft->intake == FK_INTAKE_TEXT || type->base == FK_TYPE_STRING) && fk_draft_opens(draft));
  if (may_be_either && !fk_has_word(self->at[index].name, PATH_NAMES " *path *file " TEXT_NAMES)) {
    fk_strings_printf(&draft->notes, "the function can open files; check that %s is %s",
                      fk_draft_label(draft, draft->function, index),
                      draft->intake == FK_INTAKE_PATH ? "a path" : "text, and no path");
  }
  if (draft->intake == FK_INTAKE_PATH || draft->intake == FK_INTAKE_FILE) {
    self->arguments[index] = pass_file(draft, type);
  } else if (!is_buffer(&self->at[index])) {
    self->arguments[index] = pass_object(draft, type);
  } else {
    const fk_parameter *end =
        self->length_of[index] != NOWHERE ? &self->at[self->length_of[index]] : NULL;
    bool unsure = type->base == FK_TYPE_CHAR && end != NULL && !is_buffer(end) &&
                  !names_only(end->name, &self->at[index]);
    draft->terminates =
        draft->intake == FK_INTAKE_TEXT || unsure || fk_needs_terminator(draft->function);
    if (unsure) {
      fk_strings_printf(&draft->notes, "%s is taken for the length of the input", end->name);
    }
    draft->copies = draft->copies || draft->terminates || !type->constant;
    self->arguments[index] = as_pointer(draft, type);
  }
  if (self->length_of[index] != NOWHERE) {
    const char *length = self->at[self->length_of[index]].name;
    pass_length(self, index, "size");
    if (type->base == FK_TYPE_VOID && !is_buffer(&self->at[self->length_of[index]]) &&
        fk_has_word(length, "count cnt num") && !fk_has_word(length, "byte*")) {
      fk_strings_printf(&draft->open, "if %s counts larger units than bytes, divide the size",
                        length);
    }
  }
  if (fk_may_take_over(draft->function) &&
      (draft->intake == FK_INTAKE_FILE || (type->pointers > 0 && !type->constant))) {
    fk_strings_add(&draft->open,
                   "if the function frees or closes its input, the harness must not do so too");
  }
}

/* In f(text, out, n), the length may be that of both. */
static bool shares_length(const pairing *self, size_t index) {
  const fk_parameter *before = index > 0 ? &self->at[index - 1] : NULL;
  return before != NULL && self->length_of[index] == index + 1 && is_buffer(before) &&
         self->length_of[index - 1] == NOWHERE && !self->is_length[index - 1] &&
         !fk_has_word(before->name, "*name *path file key url encoding") &&
         (self->at[index].type.constant ||
          !fk_has_word(self->at[index + 1].name, OUTPUT_WORDS " *buf*"));
}

void fk_draft_buffers(fk_draft *draft, char *arguments[FK_MOST_PARAMETERS]) {
  pairing self = {draft, draft->function->parameters, draft->function->parameter_count,
                  .arguments = arguments};
  size_t input = NOWHERE;
  for (size_t i = 0; i < FK_MOST_PARAMETERS; i++) {
    self.length_of[i] = NOWHERE;
  }
  find_lengths(&self);
  int best = 0;
  for (size_t i = 0; i < self.count; i++) {
    fk_intake intake = intake_of(&self, i);
    bool label = intake >= FK_INTAKE_TEXT &&
                 fk_has_word(self.at[i].name, "*name key mode encoding url prefix err*");
    bool writable =
        is_buffer(&self.at[i]) && !self.at[i].type.constant; /* it may be for the output */
    int merit = intake == FK_INTAKE_NONE ? 0 : label ? 1 : writable ? 2 : 2 + (int)intake;
    if (merit > best) {
      best = merit;
      input = i;
      draft->intake = intake;
      draft->is_label = label;
    }
  }
  for (size_t i = 0; i < self.count && input != NOWHERE; i++) {
    if (shares_length(&self, i)) {
      fk_strings_printf(&draft->open, "if %s is the length of %s too, give that as many bytes",
                        self.at[i + 1].name, self.at[i - 1].name);
    }
    if (i == input) {
      pass_input(&self, i);
    } else if (self.length_of[i] != NOWHERE && !self.at[i].type.constant) {
      pass_output(&self, i);
    } else if (self.length_of[i] != NOWHERE) {
      arguments[i] = as_pointer(draft, &self.at[i].type);
      pass_length(&self, i, "size");
    }
  }
}
