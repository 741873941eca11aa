// Messages that no step sends: spoilt, misdirected or repeated copies of real ones. The library
// must refuse each and stay as it was. These functions check the refusal, and throw TargetFailure;
// lock step checks the rest, since the model never hears of them.
#pragma once

#include "tidemark/adapters/native/node.h"
#include "tidemark/impl/controller.h"

namespace tidemark::native {

void send_stray_write(Node& node, World& world);
void send_stray_fetch(Node& source, impl::FetchRequest request, Chance& chance);
// Comes before the real reply, to which it may add a tail that must be ignored.
void send_stray_fetch_reply(Node& node, BrokerId source, World& world);
// Comes before the real reply to a proposal, and must bring the same request again.
void send_retriable_reply(Node& node, Chance& chance);
void send_stray_controller_request(impl::Controller& controller, Chance& chance);

// Starts a successor from the controller's image, tries it, and discards it.
void rehearse_failover(const impl::Controller& controller, Chance& chance);

}  // namespace tidemark::native
