#include "tidemark/properties/variation.h"

#include <algorithm>
#include <array>

#include "tidemark/shrinkers/edits.h"
#include "tidemark/shrinkers/order.h"

namespace tidemark {
namespace {

using enum StepKind;

// Stands for a step that is drawn when the run gets there.
constexpr Step wild_card{.kind = flush, .write = unknown};

// The kinds that are seldom enabled, or often needed, stand here more than once.
constexpr std::array step_deck{produce,
                               produce,
                               consume,
                               latest_offset,
                               fetch_send,
                               fetch_send,
                               fetch_send,
                               fetch_serve,
                               fetch_serve,
                               fetch_serve,
                               fetch_serve,
                               fetch_receive,
                               fetch_receive,
                               fetch_receive,
                               fetch_receive,
                               fetch_drop,
                               fetch_late,
                               fetch_late,
                               fetch_reread,
                               tick,
                               check_lag,
                               check_lag,
                               alter_serve,
                               alter_serve,
                               alter_serve,
                               alter_receive,
                               alter_receive,
                               alter_receive,
                               alter_drop,
                               alter_late,
                               metadata,
                               metadata,
                               metadata,
                               metadata,
                               register_broker,
                               register_broker,
                               unfence,
                               unfence,
                               unfence,
                               fence,
                               fence,
                               controlled_shutdown,
                               elect_preferred,
                               elect_unclean,
                               reassign,
                               cancel_reassign,
                               assign_directory,
                               checkpoint,
                               flush,
                               roll,
                               retention,
                               delete_records,
                               restart,
                               restart,
                               crash,
                               power_loss,
                               disk_loss,
                               clean_stop};

constexpr int draws_max = 24;
constexpr int tail_steps_max = 3;
constexpr int prerequisite_depth_max = 3;

int size_of(const Case& plan) { return static_cast<int>(plan.steps.size()); }

ReplicaList draw_assignment(Dice& dice, BrokerSet brokers) {
  ReplicaList replicas;
  do {
    replicas.push_back(dice.member(brokers - replicas.members()));
  } while (replicas.size() < brokers.size() && dice.percent(70));
  return replicas;
}

// The edits. Each takes a plan with at least one step.

void remove_step(Dice& dice, Case& plan) {
  plan.steps.erase(plan.steps.begin() + dice.below(size_of(plan)));
}

void remove_range(Dice& dice, Case& plan) {
  const int begin = dice.below(size_of(plan));
  const int end = std::min(size_of(plan), begin + dice.between(2, 6));
  plan.steps.erase(plan.steps.begin() + begin, plan.steps.begin() + end);
}

void insert_step(Dice& dice, Case& plan) {
  plan.steps.insert(plan.steps.begin() + dice.below(size_of(plan)), wild_card);
}

void replace_step(Dice& dice, Case& plan) { plan.steps[dice.below(size_of(plan))] = wild_card; }

void replace_range(Dice& dice, Case& plan) {
  const int begin = dice.below(size_of(plan));
  const int end = std::min(size_of(plan), begin + dice.between(1, 4));
  const auto gap = plan.steps.erase(plan.steps.begin() + begin, plan.steps.begin() + end);
  plan.steps.insert(gap, dice.between(1, 3), wild_card);
}

void move_steps(Dice& dice, Case& plan) {
  const int begin = dice.below(size_of(plan));
  const int end = std::min(size_of(plan), begin + dice.one_of({1, 1, 1, 2, 3}));
  const int to = dice.below(size_of(plan) + 1);
  const auto first = plan.steps.begin();
  if (to < begin) std::rotate(first + to, first + begin, first + end);
  if (to > end) std::rotate(first + begin, first + end, first + to);
}

void swap_brokers(Dice& dice, Case& plan) {
  const BrokerSet brokers = first_brokers(plan.settings.brokers);
  const BrokerId one = dice.member(brokers);
  const BrokerId other = dice.member(brokers.without(one));
  if (other == no_broker) return;
  const int begin = dice.percent(30) ? 0 : dice.below(size_of(plan));
  plan = shrinkers::with_brokers_swapped(std::move(plan), one, other, begin);
}

void change_settings(Dice& dice, Case& plan) {
  const std::vector<Settings> nearby = shrinkers::nearby_settings(plan.settings);
  plan.settings = nearby[dice.below(static_cast<int>(nearby.size()))];
}

void change_brokers(Dice& dice, Case& plan) {
  Settings& settings = plan.settings;
  if (settings.brokers > 1 && dice.percent(70)) {
    const BrokerId dropped = dice.between(1, settings.brokers);
    plan = shrinkers::without_broker(std::move(plan), dropped);
  } else if (settings.brokers < 3) {
    ++settings.brokers;
    settings.replication_factor += dice.below(2);
  }
}

// The last replica starts outside the assignment, and is added on the way.
void add_replica_later(Dice& dice, Case& plan) {
  if (plan.settings.replication_factor == 1) return;
  const BrokerSet replicas = first_brokers(plan.settings.replication_factor--);
  const Step step{.kind = reassign, .replicas = draw_assignment(dice, replicas)};
  plan.steps.insert(plan.steps.begin() + (dice.percent(50) ? 0 : dice.below(size_of(plan))), step);
}

// Another way to change who leads or who is in the ISR, in place of a fault.
void exchange_fault(Dice& dice, Case& plan) {
  const int size = size_of(plan);
  int index = dice.below(size);
  for (int tries = 0; tries < size && shrinkers::gravity(plan.steps[index].kind) == 0; ++tries) {
    index = dice.below(size);
  }
  const BrokerSet brokers = first_brokers(plan.settings.brokers);
  const BrokerId id = dice.member(brokers);
  const Step move{.kind = reassign, .replicas = draw_assignment(dice, brokers)};
  const Step elect = make_step(elect_preferred);
  const Step expel = make_step(fence, id);
  const Step wait{.kind = tick, .amount = plan.settings.replica_lag_time_max_ms + 1};
  const auto first = plan.steps.begin() + index;
  const auto gap =
      plan.steps.erase(first, first + std::min(size - index, dice.one_of({1, 1, 1, 2, 4})));
  using Steps = std::initializer_list<Step>;
  plan.steps.insert(gap, dice.one_of({Steps{move}, Steps{move, elect}, Steps{elect}, Steps{expel},
                                      Steps{expel, make_step(unfence, id)},
                                      Steps{wait, make_step(check_lag, id)}}));
}

void change_argument(Dice& dice, Case& plan) {
  Step& step = plan.steps[dice.below(size_of(plan))];
  if (step == wild_card) return;
  const std::vector<Step> simpler = shrinkers::simpler_steps(step, plan.settings);
  if (!simpler.empty()) step = simpler[dice.below(static_cast<int>(simpler.size()))];
}

constexpr std::array edit_deck{remove_step,     remove_step,    remove_step,     remove_step,
                               remove_step,     remove_range,   insert_step,     insert_step,
                               insert_step,     replace_step,   replace_step,    replace_range,
                               move_steps,      move_steps,     move_steps,      swap_brokers,
                               change_settings, change_brokers, change_argument, add_replica_later,
                               exchange_fault,  exchange_fault};

template <typename Deck>
auto draw(Dice& dice, const Deck& deck) {
  return deck[dice.below(static_cast<int>(deck.size()))];
}

// The steps of the same broker that can enable one of this kind.
StepKinds prerequisites(StepKind kind) {
  switch (kind) {
    case produce:
    case latest_offset:
    case check_lag:
      return {metadata};
    case fetch_send:
      return {fetch_receive, metadata};
    case fetch_serve:
      return {fetch_send};
    case fetch_receive:
      return {fetch_serve};
    case alter_receive:
      return {alter_serve};
    case register_broker:
      return {fence, restart};
    case unfence:
      return {register_broker};
    default:
      return {};
  }
}

class Performer {
 public:
  Performer(Dice& dice, const Scope& scope, Variation variation, Runner& runner)
      : dice_(dice),
        scope_(scope),
        variation_(variation),
        runner_(runner),
        retargets_(variation.bold || dice.percent(50)),
        briefing_percent_(variation.bold ? dice.one_of({0, 30, 100}) : 0) {}

  void play(const Case& plan) {
    runner_.start(plan.settings);
    for (const Step& step : plan.steps) {
      if (!goes_on()) return;
      if (step == wild_card) {
        improvise();
      } else {
        perform(step);
      }
    }
    if (goes_on() && dares(30)) generate_steps(dice_, scope_, 8, runner_);
    for (int left = tail_steps_max; left > 0 && goes_on(); --left) take_any_step();
  }

 private:
  bool goes_on() const {
    return !runner_.violation() && runner_.taken().size() < variation_.steps_max;
  }
  bool dares(int percent) { return variation_.bold && dice_.percent(percent); }

  void improvise() {
    if (dares(40)) return generate_steps(dice_, scope_, dice_.between(1, 4), runner_);
    take_any_step();
  }

  void perform(const Step& step) {
    if (step.broker == no_broker || !retargets_) {
      runner_.attempt(step);
    } else if (!dares(80) || !take_with_help(step, prerequisite_depth_max)) {
      take_on_any_broker(step);
    }
  }

  // Lets the broker that will act learn who leads now.
  void brief(const Step& step) {
    if (step.kind == fetch_send || step.kind == produce) try_step(make_step(metadata, step.broker));
    if (step.kind != fetch_serve) return;
    try_step(make_step(metadata, runner_.seen().brokers[step.broker].leader));
  }

  bool take_with_help(const Step& step, int depth) {
    if (dice_.percent(briefing_percent_)) brief(step);
    if (try_step(step)) return true;
    if (depth == 0) return false;
    for (const StepKind kind : prerequisites(step.kind)) {
      if (!scope_.steps.contains(kind)) continue;
      if (take_with_help(make_step(kind, step.broker), depth - 1) && try_step(step)) return true;
    }
    return false;
  }

  // After an edit another broker may hold the role that the step was meant for.
  void take_on_any_broker(Step step) {
    if (try_step(step)) return;
    step.source = no_broker;
    for (BrokerSet rest = runner_.brokers(); !rest.empty(); rest.erase(step.broker)) {
      step.broker = dice_.member(rest);
      if (try_step(step)) return;
    }
  }

  bool try_step(const Step& step) {
    const bool needs_leader = step.kind == produce || step.kind == latest_offset;
    return (!needs_leader || runner_.seen().brokers[step.broker].leads()) && runner_.attempt(step);
  }

  void take_any_step() {
    for (int draws = 0; draws < draws_max; ++draws) {
      const StepKind kind = draw(dice_, step_deck);
      if (scope_.steps.contains(kind) && try_step(with_arguments(kind))) return;
    }
  }

  Step with_arguments(StepKind kind) {
    Step step =
        make_step(kind, shape_of(kind).has_broker ? dice_.member(runner_.brokers()) : no_broker);
    switch (kind) {
      case produce:
        step.acks = scope_.settings.acks.value_or(dice_.one_of({Acks::all, Acks::leader}));
        step.amount = dice_.one_of({1, 1, 2});
        break;
      case tick:
        step.amount = runner_.settings().replica_lag_time_max_ms + 1;
        break;
      case fetch_serve:
      case metadata:
        if (dice_.percent(15)) step.amount = 1;
        break;
      case delete_records:
        step.amount = runner_.seen().brokers[step.broker].high_watermark;
        break;
      case reassign:
        step.replicas = draw_assignment(dice_, runner_.brokers());
        break;
      default:
        break;
    }
    return step;
  }

  Dice& dice_;
  const Scope& scope_;
  const Variation variation_;
  Runner& runner_;
  const bool retargets_;
  const int briefing_percent_;
};

}  // namespace

bool play_variation(Dice& dice, const Goal& goal, const Case& theme, Variation variation,
                    Runner& runner) {
  Case plan = theme;
  for (bool edits = true; edits && !plan.steps.empty();
       edits = dice.percent(variation.bold ? 65 : 50)) {
    draw(dice, edit_deck)(dice, plan);
  }
  if (!goal.is_possible(plan.settings) || !shrinkers::is_allowed(plan, theme, goal.options))
    return false;
  Performer(dice, goal.scope, variation, runner).play(plan);
  return true;
}

}  // namespace tidemark
