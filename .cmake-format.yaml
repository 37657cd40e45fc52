format:
  line_width: 100
  max_subgroups_hwrap: 6
  max_pargs_hwrap: 16
  max_rows_cmdline: 4
  max_lines_hwrap: 6
markup:
  enable_markup: false
parse:
  additional_commands:
    add_fuzz_target:
      pargs: 1
      flags: [BATCH]
      kwargs:
        {SOURCES: '*', LIBRARIES: '*', DEFINITIONS: '*', SEEDS: '*', DATA: '*', ENGINE_ARGS: '*', CORPUS: 1,
         DICTIONARY: 1, TIME: 1, TIMEOUT: 1, MAX_LEN: 1, PROPERTY: 1, MAX_COUNT: 1}
