/* What an engine holds. */
#ifndef EASR_STATE_H
#define EASR_STATE_H

#include "hearing.h"
#include "listener.h"
#include "spotter.h"

typedef enum { EASR_NOTHING, EASR_ANY_COMMAND, EASR_ANNOUNCED_COMMAND, EASR_ANSWER } easr_awaited;

struct easr_engine {
    easr_bundle bundle;
    easr_config config;
    easr_shared shared;
    easr_hearing hearing;
    easr_spotter spotter;
    easr_listener listener;
    bool spots, takes_commands;
    const uint32_t *context;
    bool pressed;
    easr_awaited awaits, awaits_next;
    uint32_t command_began;
    uint64_t listen_at, shut_at; /* The steps at which the caller's calls take effect, since the search runs behind. */
    uint64_t samples, flushed_frames, steps_scored;
};

#endif
