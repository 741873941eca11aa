#pragma once

#include <string>

namespace tidemark::cli {

// Where adapters/ and the stored traces are: the installed copy's, or else the checkout's. It may
// be read-only.
std::string data_directory();

}  // namespace tidemark::cli
