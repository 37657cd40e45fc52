#include "workflows/check/check.h"
#include "core/lines.h"
#include "core/secrets.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/check/checker.h"
#include "workflows/session/select.h"

#include <sys/stat.h>

typedef struct rule {
  const char *name;
  bool (*apply)(fk_checker *checker, fk_error *error);
  const char *kept; /* what is so if nothing breaks it */
} rule;

static bool check_names(fk_checker *checker, fk_error *error) {
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  FK_BYTES(content);
  for (size_t i = 0; i < checker->regressions.count; i++) {
    const char *path = checker->regressions.items[i];
    if (!fk_input_read(path, &content, error)) {
      fk_checker_reject(checker, path, "is no input: %s", error->text);
    } else if (fk_named_hash(path) != NULL) {
      fk_strings_add(&paths, path);
    }
  }
  bool ok = fk_sha1_of_files(checker->session->project.cmake, &paths, &hashes, error);
  for (size_t i = 0; i < hashes.count; i++) {
    if (!fk_starts_with(fk_named_hash(paths.items[i]), hashes.items[i])) {
      fk_checker_reject(checker, paths.items[i],
                        "no longer matches the hash in its name: it was edited, or its line ends "
                        "were converted; restore it from version control");
    }
  }
  return ok;
}

/* A corpus may be a repository of its own, so git is asked from inside each. */
static bool check_ignored_in(fk_checker *checker, const char *corpus, fk_error *error) {
  FK_AUTO char *top = NULL;
  FK_STRINGS(names);
  FK_BYTES(output);
  if (!fk_git_find(corpus, &top, error) ||
      (top != NULL && !fk_git(corpus, &output, error, "ls-files", "-z", "--others", "--ignored",
                              "--exclude-standard", NULL))) {
    return false;
  }
  fk_git_split(&output, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", corpus, names.items[i]);
    if (fk_regression_prefix(path) != NULL) {
      fk_checker_reject(checker, path,
                        "is ignored by git, so it would never be committed; `git check-ignore -v` "
                        "names the rule");
    }
  }
  return true;
}

static bool check_ignored(fk_checker *checker, fk_error *error) {
  for (size_t i = 0; i < checker->corpora.count; i++) {
    const char *corpus = checker->corpora.items[i];
    if (fk_is_folder(corpus) && !check_ignored_in(checker, corpus, error)) {
      return false;
    }
  }
  return true;
}

static bool check_targets(fk_checker *checker, fk_error *error) {
  (void)error;
  for (size_t i = 0; i < checker->orphans.count; i++) {
    fk_checker_reject(checker, checker->orphans.items[i],
                      "is replayed by no target; move it to its target's corpus, or run: fuzzkeep "
                      "retire --reason target-removed");
  }
  return true;
}

/* Appends the files of a corpus, records included, that its file .fuzzkeep/<list> does not name. */
static bool list_unexcused(const char *corpus, const char *list, fk_strings *paths,
                           fk_error *error) {
  FK_AUTO char *list_path = fk_format("%s/.fuzzkeep/%s", corpus, list);
  FK_STRINGS(allowed);
  FK_STRINGS(all);
  FK_BYTES(text);
  if (fk_exists(list_path) && !fk_input_read(list_path, &text, error)) {
    return false;
  }
  if (!fk_split_lines(&text, &allowed, error)) {
    return fk_fail(error, "%s: %s", list_path, error->text);
  }
  fk_inputs_if_any(corpus, &all);
  size_t inputs = all.count;
  fk_list_records(corpus, false, &all);
  fk_list_records(corpus, true, &all);
  for (size_t i = 0; i < all.count; i++) {
    FK_AUTO char *owner = i >= inputs ? fk_recorded_name(all.items[i]) : NULL;
    if (!fk_strings_has(&allowed, fk_path_below(corpus, all.items[i])) &&
        (owner == NULL || !fk_strings_has(&allowed, owner))) {
      fk_strings_add(paths, all.items[i]);
    }
  }
  return true;
}

static bool check_sizes(fk_checker *checker, fk_error *error) {
  for (size_t i = 0; i < checker->corpora.count; i++) {
    const char *corpus = checker->corpora.items[i];
    FK_STRINGS(paths);
    if (!list_unexcused(corpus, "allow-large", &paths, error)) {
      return false;
    }
    for (size_t j = 0; j < paths.count; j++) {
      struct stat status;
      if (stat(paths.items[j], &status) == 0 && status.st_size > FK_LARGEST_COMMITTED_INPUT) {
        fk_checker_reject(
            checker, paths.items[j],
            "is oversized: %s bytes, over the limit of 1 MiB; to keep it, add the line "
            "'%s' to %s/.fuzzkeep/allow-large",
            fk_count_label((uint64_t)status.st_size).text, fk_path_below(corpus, paths.items[j]),
            fk_path_below(checker->source, corpus));
      }
    }
  }
  return true;
}

static void scan(fk_checker *checker, const char *corpus, const char *path) {
  FK_BYTES(content);
  fk_error error;
  const char *secret = NULL;
  if (!fk_input_read(path, &content, &error)) {
    fk_checker_reject(checker, path, "cannot be scanned: %s", error.text);
  } else if ((secret = fk_find_secret(&content)) != NULL) {
    fk_checker_reject(
        checker, path,
        "seems to hold %s. If it is real, revoke it and %s; if not, add the line '%s' "
        "to %s/.fuzzkeep/allow-secrets",
        secret,
        fk_regression_prefix(path) != NULL ? "run `fuzzkeep retire --reason sensitive`"
                                           : "delete the file",
        fk_path_below(corpus, path), fk_path_below(checker->source, corpus));
  }
}

static bool check_secrets(fk_checker *checker, fk_error *error) {
  for (size_t i = 0; i < checker->corpora.count; i++) {
    FK_STRINGS(paths);
    if (!list_unexcused(checker->corpora.items[i], "allow-secrets", &paths, error)) {
      return false;
    }
    for (size_t j = 0; j < paths.count; j++) {
      scan(checker, checker->corpora.items[i], paths.items[j]);
    }
  }
  return true;
}

static const rule rules[] = {
    {"hashes", check_names, "each regression has the content that its name says"},
    {"ignored", check_ignored, "git ignores no regression or record"},
    {"targets", check_targets, "each regression has a target that replays it"},
    {"sizes", check_sizes, "no file is over 1 MiB, unless it is allowed"},
    {"secrets", check_secrets, "no file seems to hold a key or a token, unless it is allowed"}};

static void conclude(fk_step *step, const char *kept, const fk_error *obstacle) {
  size_t count = step->evidence.count;
  if (count > 0) {
    fk_conclude(&step->conclusion, FK_FAIL, "%zu file%s", FK_PLURAL(count));
  } else if (obstacle != NULL || fk_interrupts() > 0) {
    fk_conclude_obstacle(&step->conclusion, obstacle != NULL ? obstacle->text : "");
  } else {
    fk_conclude(&step->conclusion, FK_PASS, "%s", kept);
  }
}

static void apply_rules(fk_checker *checker, const char *base) {
  fk_result *result = &checker->session->result;
  FK_AUTO char *kept =
      base != NULL ? fk_format("no regression has gone without being retired since %.12s", base)
                   : fk_copy("each record has its input; there is no git history to compare with");
  fk_error error;
  checker->step = fk_result_add_step(result, "deletions");
  conclude(checker->step, kept, fk_check_deletions(checker, base, &error) ? NULL : &error);
  fk_strings_add_all(&checker->step->evidence, &checker->retirements);
  for (size_t i = 0; i < FK_COUNT(rules); i++) {
    checker->step = fk_result_add_step(result, rules[i].name);
    conclude(checker->step, rules[i].kept, rules[i].apply(checker, &error) ? NULL : &error);
  }
  for (size_t i = 0; i < checker->session->target_count; i++) {
    fk_session_target *target = &checker->session->targets[i];
    FK_STRINGS(inputs);
    fk_corpus_inputs(&target->normal, &inputs);
    fk_conclude(&target->result->conclusion, FK_PASS, "%zu input%s examined", inputs.count,
                inputs.count == 1 ? "" : "s");
  }
}

void fk_check(fk_session *session, const char *base) {
  fk_checker checker = {0};
  fk_error error;
  if (!fk_select_every_target(session)) {
    return;
  }
  if (!fk_checker_open(&checker, session, &error)) {
    fk_conclude_obstacle(&session->result.conclusion, error.text);
  } else {
    fk_fail(&error, "--base needs git, and %s is in no repository", checker.source);
    FK_AUTO char *commit =
        checker.top != NULL ? fk_git_base(checker.top, base != NULL ? base : "HEAD", &error) : NULL;
    if (commit != NULL || base == NULL || fk_session_misused(session, error.text)) {
      apply_rules(&checker, commit);
    }
  }
  fk_checker_free(&checker);
}
