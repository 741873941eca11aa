// Kafka's .properties files, read as java.util.Properties reads them. docs/config.md has the rules.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tidemark/spec/vocabulary/settings.h"

namespace tidemark {

inline constexpr std::size_t config_bytes_max = std::size_t{4} << 20;

// Keys that are no setting of the model, but that one command reads.
struct ExtraSettings {
  std::vector<std::string_view> keys;
  // Throws InputError for a bad value.
  std::function<void(std::string_view key, std::string_view value)> set;

  bool has(std::string_view key) const;
};

// Each sets the choices that its input names, and adds a warning for each key that looks like a
// misspelt setting. They throw InputError, naming the file, the line and the remedy.
void parse_config(std::string_view text, std::string_view file_name, SettingChoices& choices,
                  std::vector<std::string>& warnings);
void read_config(const std::string& path, SettingChoices& choices,
                 std::vector<std::string>& warnings);

// Reads the files as one, so a topic's replication.factor wins over a broker's default in any
// order.
void read_configs(const std::vector<std::string>& paths, SettingChoices& choices,
                  std::vector<std::string>& warnings, const ExtraSettings& extra = {});

}  // namespace tidemark
