#include "store/commands.h"
#include "core/commands.h"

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

json_t *fk_files_of_configuring(const char *tree) {
  FK_AUTO char *folder = fk_format("%s/.cmake/api/v1/reply", tree);
  FK_STRINGS(replies);
  fk_glob_folder(folder, "cmakeFiles-v1-*.json", &replies);
  json_auto_t *reply = replies.count == 1 ? json_load_file(replies.items[0], 0, NULL) : NULL;
  const json_t *inputs = json_object_get(reply, "inputs");
  const char *source = fk_json_get_text(json_object_get(reply, "paths"), "source");
  json_t *files = inputs != NULL ? json_object() : NULL;
  for (size_t i = 0; i < json_array_size(inputs); i++) {
    const char *written = fk_json_get_text(json_array_get(inputs, i), "path");
    FK_AUTO char *path = fk_format("%s/%s", written[0] == '/' ? "" : source, written);
    FK_AUTO char *real = fk_real_path(path);
    fk_set_add(files, real);
  }
  return files;
}

bool fk_list_dependencies(const fk_command *compiler, const char *source, fk_strings *paths) {
  FK_COMMAND(command);
  FK_STRINGS(written);
  fk_strings_add_all(&command.arguments, &compiler->arguments);
  fk_strings_add_all(&command.environment, &compiler->environment);
  fk_command_add(&command, "-Wno-everything", "-M", "-MT", "-", source, NULL);
  command.directory = compiler->directory;
  command.parsed = true;
  if (!fk_command_run(&command, FK_IGNORED)) {
    return false;
  }
  fk_read_dependencies(command.output.data, &written);
  for (size_t i = 0; i < written.count; i++) {
    FK_AUTO char *path =
        fk_format("%s/%s", written.items[i][0] == '/' ? "" : command.directory, written.items[i]);
    fk_strings_adopt(paths, fk_real_path(path));
  }
  return written.count > 0;
}
