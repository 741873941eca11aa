#include "tidemark/properties/worker.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>

#include "tidemark/properties/search.h"

namespace tidemark {
namespace {

constexpr double default_seconds = 10;

// Parent and worker are one program, so a message is this header's bytes and then its text.
struct Header {
  enum class Kind : std::uint8_t { failure, repeats, probe, problem };

  Kind kind = Kind::problem;
  Property property = Property::target_survives;
  std::uint64_t number = 0;  // the run, or a count
  std::size_t text_size = 0;
};

void send(int fd, Header header, std::string_view text = {}) {
  header.text_size = text.size();
  std::string bytes(sizeof header, '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  bytes += text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = ::write(fd, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void lower_to(std::atomic<std::uint64_t>& limit, std::uint64_t value) {
  for (std::uint64_t seen = limit; value < seen && !limit.compare_exchange_weak(seen, value);) {
  }
}

void search_share(const Campaign& campaign, int job, WorkerSlot& slot,
                  std::atomic<std::uint64_t>& last_run, int report_fd) {
  const std::unique_ptr<Target> target = campaign.target.make ? campaign.target.make() : nullptr;
  Search search(campaign, target.get());
  if (campaign.target.make_isolated) {
    search.runner().on_step = [&slot, beats = std::uint64_t{0}](const Step&, bool) mutable {
      slot.heartbeat.store(++beats, std::memory_order_relaxed);
    };
  }
  const std::optional<double> seconds =
      campaign.runs ? campaign.seconds : campaign.seconds.value_or(default_seconds);
  const auto began = std::chrono::steady_clock::now();
  RunShare share(campaign.shard, campaign.jobs, job);
  std::array<std::uint64_t, every_property.size()> failures{};

  for (std::uint64_t run = share.next(); run < campaign.runs.value_or(no_run) && run <= last_run;
       run = share.next()) {
    if (InterruptGuard::interrupted() || (seconds && slot.seconds >= *seconds)) break;
    slot.current_run = run;
    const std::optional<Found> found = search.run(run);
    slot.tally = search.tally();
    slot.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    if (!found) continue;
    const Property property = found->violation.property;
    if (failures[static_cast<std::size_t>(property)]++ == 0) {
      send(report_fd, {Header::Kind::failure, property, run}, to_text(found->trace));
    }
    if (!campaign.keep_going) lower_to(last_run, run);
  }
  slot.current_run = no_run;

  for (const Property property : every_property) {
    const std::uint64_t count = failures[static_cast<std::size_t>(property)];
    if (count > 1) send(report_fd, {Header::Kind::repeats, property, count - 1});
  }
  for (const auto& [probe, count] : search.probes()) {
    send(report_fd, {.kind = Header::Kind::probe, .number = count}, probe);
  }
  if (InterruptGuard::interrupted()) send(report_fd, {}, "the search was interrupted");
}

}  // namespace

void work(const Campaign& campaign, int job, WorkerSlot& slot, std::atomic<std::uint64_t>& last_run,
          int report_fd) {
  try {
    search_share(campaign, job, slot, last_run, report_fd);
  } catch (const TargetUnavailable& error) {
    slot.current_run = no_run;
    send(report_fd, {}, fmt::format("worker {} lost its target: {}", job, error.what()));
  }
}

void read_messages(std::string_view messages, Harvest& harvest) {
  Header header;
  while (messages.size() >= sizeof header) {
    std::memcpy(&header, messages.data(), sizeof header);
    messages.remove_prefix(sizeof header);
    if (messages.size() < header.text_size) return;
    const std::string text(messages.substr(0, header.text_size));
    messages.remove_prefix(header.text_size);

    std::vector<Sighting>& sightings = harvest.sightings;
    const auto same = std::ranges::find_if(sightings, [&](const Sighting& sighting) {
      return sighting.property == header.property && sighting.death.empty();
    });
    if (header.kind == Header::Kind::probe) {
      harvest.probes[text] += header.number;
    } else if (header.kind == Header::Kind::problem) {
      if (std::ranges::count(harvest.problems, text) == 0) harvest.problems.push_back(text);
    } else if (same == sightings.end()) {
      sightings.push_back({header.number, 1, header.property, text});
    } else if (header.kind == Header::Kind::repeats) {
      same->occurrences += header.number;
    } else {
      ++same->occurrences;
      if (header.number < same->run)
        *same = {header.number, same->occurrences, header.property, text};
    }
  }
}

}  // namespace tidemark
