// An audit of data directories, in each format.
#pragma once

#include "tidemark/analysis/audit/audit.h"
#include "tidemark/report/junit.h"
#include "tidemark/report/page.h"

namespace tidemark::report {

Page audit_page(const audit::Result& result);
std::string audit_json(const audit::Result& result);

// A case for each check.
TestSuite audit_suite(const audit::Result& result);

}  // namespace tidemark::report
