// What the library's tests share.
#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

#include "tidemark/impl/storage/record_batch.h"

namespace tidemark::impl {

// Ends the test with the failure's message.
inline void must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T must(Result<T> result) {
  must(result.status());
  return std::move(*result);
}

inline Bytes batch_of(BytesView value, size_t records = 1) {
  Bytes batch;
  encode_batch(std::vector<Record>(records, {.value = value}), batch);
  return batch;
}

// One for each record.
inline std::vector<Bytes> values_in(BytesView batches) {
  std::vector<Bytes> values;
  std::vector<Record> records;
  while (!batches.empty()) {
    batches.remove_prefix(must(decode_batch(batches, records)).size);
    for (const Record& record : records) values.emplace_back(record.value.value_or(""));
  }
  return values;
}

}  // namespace tidemark::impl
