#include "tidemark/report/itf.h"

#include "tidemark/report/json_parts.h"
#include "tidemark/report/summary.h"
#include "tidemark/report/words.h"

namespace tidemark::report {
namespace {

Json tagged(const char* tag, Json content) {
  Json object;
  object[tag] = std::move(content);
  return object;
}

// ITF has no plain numbers.
Json value(std::int32_t number) { return tagged("#bigint", std::to_string(number)); }
Json value(bool truth) { return truth; }

template <typename Enum>
requires std::is_enum_v<Enum> Json value(Enum enumerator) { return name(enumerator); }

Json value(const ReplicaList& brokers) {
  Json list = Json::array();
  for (const BrokerId id : brokers) list.push_back(value(id));
  return list;
}

Json value(BrokerSet brokers) { return tagged("#set", value(ReplicaList(brokers))); }

Json value(const Batch& batch) {
  return {{"base_offset", value(batch.base_offset)},
          {"records", value(batch.records)},
          {"leader_epoch", value(batch.leader_epoch)},
          {"write", value(batch.write)}};
}

Json value(const EpochEntry& entry) {
  return {{"epoch", value(entry.epoch)}, {"start_offset", value(entry.start_offset)}};
}

Json value(const ProduceReply& reply) {
  return {{"write", value(reply.write)},
          {"error", value(reply.error)},
          {"offset", value(reply.offset)}};
}

template <typename Item>
Json value(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(value(item));
  return list;
}

template <typename ValueOf>
Json by_broker(int brokers, ValueOf value_of) {
  Json pairs = Json::array();
  for (const BrokerId id : first_brokers(brokers))
    pairs.push_back(Json::array({value(id), value_of(id)}));
  return tagged("#map", std::move(pairs));
}

// A visitor of fields that copies each from `part` into `record`, without the prefix of its name.
template <typename Part>
auto copy_into(Json& record, const Part& part, int brokers) {
  return [&record, &part, brokers](Field field, auto member) {
    const std::string_view id = name(field);
    const auto& content = part.*member;
    Json& slot = record[std::string(id.substr(id.find('.') + 1))];
    if constexpr (std::is_same_v<decltype(content), const PerBroker<std::int32_t>&>) {
      slot = by_broker(brokers, [&content](BrokerId broker) { return value(content[broker]); });
    } else {
      slot = value(content);
    }
  };
}

Json state(std::size_t index, const Step* step, const Observation& seen, int brokers) {
  Json object;
  object["#meta"]["index"] = index;
  object["mbt::actionTaken"] = step == nullptr ? "init" : name(step->kind);
  object["step"] = step == nullptr ? "" : to_text(*step);
  for_each_controller_field(copy_into(object["controller"], seen.controller, brokers));
  object["brokers"] = by_broker(brokers, [&seen, brokers](BrokerId id) {
    Json record;
    for_each_broker_field(copy_into(record, seen.brokers[id], brokers));
    return record;
  });
  for_each_request_field(copy_into(object["request"], seen.request, brokers));
  for_each_reply_field(copy_into(object["reply"], seen.reply, brokers));
  object["produce_replies"] = value(seen.produce_replies);
  return object;
}

}  // namespace

std::string playback_itf(const Playback& playback) {
  const int brokers = playback.trace.settings.brokers;
  Json states = Json::array({state(0, nullptr, playback.start, brokers)});
  for (const Frame& frame : playback.frames) {
    states.push_back(state(states.size(), &frame.step, frame.seen, brokers));
  }
  Json object;
  Json& meta = object["#meta"];
  meta["format"] = "ITF";
  meta["format-description"] = "https://apalache-mc.org/docs/adr/015adr-trace.html";
  meta["source"] = playback.path;
  meta["status"] = playback.failed() ? "violation" : "ok";
  meta["description"] = playback_headline(playback);
  meta["tidemark"] = version();
  for (const auto& variable : states[0].items()) {
    if (variable.key() != "#meta") object["vars"].push_back(variable.key());
  }
  object["states"] = std::move(states);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tidemark::report
