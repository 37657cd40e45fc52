// Makes a failed assertion of Catch2 a failure of the harness. Include it in one source, after
// Catch2's own header. For Catch2 2, that is the source which defines CATCH_CONFIG_RUNNER.
#ifndef FUZZKEEP_CATCH2_HPP
#define FUZZKEEP_CATCH2_HPP

#if defined(CATCH_CONFIG_DISABLE)
#error "with CATCH_CONFIG_DISABLE, no assertion can fail"
#elif defined(CATCH_CONFIG_MAIN)
#error "a harness has FuzzKeep's main(): define CATCH_CONFIG_RUNNER in place of CATCH_CONFIG_MAIN"
#elif defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED) && !defined(CATCH_CONFIG_RUNNER)
#error                                                                                             \
    "include <fuzzkeep/catch2.hpp> in the source that defines CATCH_CONFIG_RUNNER before Catch2's header"
#elif defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define FK_PRIVATE_CATCH 2
#elif __has_include(<catch2/catch_session.hpp>) && !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#define FK_PRIVATE_CATCH 3
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_version_macros.hpp>
#include <catch2/internal/catch_test_failure_exception.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#elif defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#define FK_PRIVATE_CATCH 3
#else
#error "include Catch2's header before <fuzzkeep/catch2.hpp>"
#endif

#if defined(FK_PRIVATE_CATCH)
#include "private/runtime.h"

#include <string>

#if FK_PRIVATE_CATCH == 3 && CATCH_VERSION_MINOR >= 3 && !defined(CATCH_CONFIG_DISABLE_EXCEPTIONS)
#define FK_PRIVATE_CATCH_SKIPS
#endif

namespace fk_private {

#if FK_PRIVATE_CATCH == 2
using catch_base = Catch::TestEventListenerBase;
using catch_answer = bool;
#else
using catch_base = Catch::EventListenerBase;
using catch_answer = void;
#endif

class catch_listener : public catch_base {
public:
  using catch_base::catch_base;

  void sectionStarting(const Catch::SectionInfo &) override {
    if (sections_++ > 0) { // the first is the test itself
      fk_private_framework_misused("a SECTION would run for one input only; draw a choice instead");
    }
  }

  catch_answer assertionEnded(const Catch::AssertionStats &stats) override {
    const Catch::AssertionResult &result = stats.assertionResult;
#if defined(FK_PRIVATE_CATCH_SKIPS)
    if (result.getResultType() == Catch::ResultWas::ExplicitSkip) {
      fk_private_framework_skipped();
    }
#endif
    if (!result.isOk()) {
      std::string message = result.hasExpression() ? result.getExpressionInMacro() : "FAIL";
      if (result.hasExpandedExpression()) {
        message += "\nwith expansion: " + result.getExpandedExpression();
      }
      for (const Catch::MessageInfo &info : stats.infoMessages) {
        message += "\n" + info.message;
      }
      if (result.hasMessage() &&
          message.find(std::string(result.getMessage())) == std::string::npos) {
        message += "\n" + std::string(result.getMessage());
      }
      const Catch::SourceLineInfo place = result.getSourceInfo();
      fk_private_framework_failed(place.file, static_cast<int>(place.line), message.c_str());
    }
    return catch_answer(true);
  }

private:
  int sections_ = 0;
};

#if defined(FK_PRIVATE_CATCH_SKIPS)
FK_PRIVATE_UNSEEN inline void catch_skip(void (*call)(void *), void *context) {
  try {
    call(context);
  } catch (const Catch::TestSkipException &) { // the listener has told of it
  }
}
#endif

inline void run_in_catch(void (*body)()) {
#if defined(FK_PRIVATE_CATCH_SKIPS)
  fk_private_framework_skips(catch_skip);
#endif
  const char *const name = "FuzzKeep harness";
#if FK_PRIVATE_CATCH == 2
  const Catch::ListenerRegistrar<catch_listener> listener;
#else
  const Catch::ListenerRegistrar<catch_listener> listener("fuzzkeep");
#endif
  const Catch::AutoReg test(Catch::makeTestInvoker(body), CATCH_INTERNAL_LINEINFO,
                            Catch::StringRef(), Catch::NameAndTags(name));
  Catch::Session session;
  session.configData().testsOrTags = {name};
  session.run();
}

static const bool catch_is_adapted = (fk_private_framework("catch2", run_in_catch), true);

} // namespace fk_private

#endif
#endif
