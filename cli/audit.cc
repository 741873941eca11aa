#include "tidemark/report/audit.h"

#include "tidemark/cli/commands.h"
#include "tidemark/cli/output.h"

namespace tidemark::cli {
namespace {

int run(const Flags& flags) {
  const audit::Result result = audit::audit_directories(flags.operands);
  return deliver(flags, Report{report::audit_page(result),
                               flags.has(Flag::json) ? report::audit_json(result) : "",
                               report::audit_suite(result)});
}

}  // namespace

extern const Command audit_command{
    "audit",
    "Check the log directories of real Kafka brokers against each other",
    "DIR...",
    {Flag::json, Flag::junit, Flag::html, Flag::markdown},
    "audit broker1/kafka-logs broker2/kafka-logs broker3/kafka-logs\n"
    "audit copies/* --json",
    run};

}  // namespace tidemark::cli
