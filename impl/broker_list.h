// Short lists of distinct brokers: assignments, in which order matters, and ISRs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tidemark::impl {

using BrokerId = int32_t;
using BrokerList = std::vector<BrokerId>;

inline bool contains(const BrokerList& list, BrokerId broker) {
  return std::find(list.begin(), list.end(), broker) != list.end();
}

inline bool contains_all(const BrokerList& list, const BrokerList& brokers) {
  return std::all_of(brokers.begin(), brokers.end(),
                     [&](BrokerId broker) { return contains(list, broker); });
}

inline BrokerList without(BrokerList list, const BrokerList& dropped) {
  std::erase_if(list, [&](BrokerId broker) { return contains(dropped, broker); });
  return list;
}

inline bool has_duplicates(const BrokerList& list) {
  return std::any_of(list.begin(), list.end(), [&](BrokerId broker) {
    return std::count(list.begin(), list.end(), broker) > 1;
  });
}

}  // namespace tidemark::impl
