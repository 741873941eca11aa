#pragma once

#include "tidemark/properties/campaign.h"

namespace tidemark::cli {

// Runs the campaign with a line of progress on stderr: redrawn in place on a terminal, and
// otherwise printed now and then, so that a CI log shows life.
CampaignResult run_with_progress(Campaign campaign);

}  // namespace tidemark::cli
