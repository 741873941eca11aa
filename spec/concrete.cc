#include "tidemark/spec/concrete.h"

#include <cassert>

namespace tidemark::spec {
namespace {

template <class Element>
Element& grown_to(std::vector<Element>& elements, std::size_t index) {
  if (index >= elements.size()) elements.resize(index + 1);
  return elements[index];
}

}  // namespace

void Concrete::store(std::size_t table, std::span<const int> keys, int value) {
  Storage& storage = tables_[table];
  for (std::size_t i = 0; i < keys.size(); ++i) {
    assert(keys[i] >= 0);
    int& extent = scope[storage.signature.keys[i]];
    extent = std::max(extent, keys[i] + 1);
  }
  const auto [plane, row, column] = padded(keys);
  grown_to(grown_to(grown_to(storage.cells, plane), row), column) = value;
}

void Concrete::clear() {
  for (Storage& storage : tables_) {
    for (auto& plane : storage.cells) {
      for (auto& row : plane) row.clear();
    }
  }
}

}  // namespace tidemark::spec
