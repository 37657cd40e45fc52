#include "store/commands.h"
#include "core/commands.h"
#include "os/command.h"

json_t *fk_commands_by_target(const char *tree) {
  FK_AUTO char *path = fk_format("%s/compile_commands.json", tree);
  json_auto_t *entries = json_load_file(path, 0, NULL);
  json_t *targets = json_object();
  for (size_t i = 0; i < json_array_size(entries); i++) {
    fk_compilation compilation;
    fk_compilation_parse(&compilation, fk_json_get_text(json_array_get(entries, i), "command"));
    json_array_append(fk_json_member(targets, compilation.target, json_array),
                      json_array_get(entries, i));
    fk_compilation_free(&compilation);
  }
  return targets;
}

bool fk_list_dependencies(const fk_strings *compiler, const char *directory, const char *source,
                          fk_strings *paths) {
  FK_COMMAND(command);
  FK_STRINGS(written);
  fk_strings_add_all(&command.arguments, compiler);
  fk_command_add(&command, "-Wno-everything", "-M", "-MT", "-", source, NULL);
  command.directory = directory;
  command.parsed = true;
  if (!fk_command_run(&command, FK_IGNORED)) {
    return false;
  }
  fk_read_dependencies(command.output.data, &written);
  for (size_t i = 0; i < written.count; i++) {
    FK_AUTO char *path =
        fk_format("%s/%s", written.items[i][0] == '/' ? "" : directory, written.items[i]);
    fk_strings_adopt(paths, fk_real_path(path));
  }
  return written.count > 0;
}
