#include "tidemark/analysis/advise.h"

#include "tidemark/cli/commands.h"
#include "tidemark/cli/effort.h"
#include "tidemark/cli/output.h"
#include "tidemark/cli/subject.h"
#include "tidemark/report/answers/advice.h"

namespace tidemark::cli {
namespace {

constexpr std::string_view newest_release = "kafka-4.4";

int run(const Flags& flags) {
  const Effort effort = read_effort(flags);
  const Protocol protocol = read_protocol(flags, preset(newest_release));
  SettingChoices choices = read_settings(flags);
  fill_with_defaults(protocol, choices);
  const Configuration configuration{protocol, apply_choices({}, choices),
                                    choices.acks.value_or(Acks::all)};
  const Advice advice = advise(configuration, effort);
  return deliver(flags, Report{.page = report::advice_page(configuration, advice, text_style()),
                               .json = report::advice_json(configuration, effort, advice)});
}

}  // namespace

extern const Command advise_command{
    "advise",
    "Say whether a Kafka configuration can lose data, and what would help",
    "",
    effort_flags | FlagSet{Flag::protocol, Flag::rule, Flag::config, Flag::set, Flag::json,
                           Flag::html, Flag::markdown},
    "advise --config server.properties --config producer.properties\n"
    "advise --set acks=all --set min.insync.replicas=2\n"
    "advise --protocol kafka-3.9 --config server.properties --html advice.html",
    run};

}  // namespace tidemark::cli
