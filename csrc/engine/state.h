/* What an engine holds. */
#ifndef EASR_STATE_H
#define EASR_STATE_H

#include "first_pass.h"
#include "command.h"
#include "wake.h"

typedef enum {
    EASR_NOTHING,
    EASR_NEXT_COMMAND, /* Only one that follows the last in the same breath, and nothing else gets an answer. */
    EASR_ANY_COMMAND,
    EASR_ANNOUNCED_COMMAND,
    EASR_ANSWER
} easr_awaited;

/* Where the work on a frame stands, since `max_effort` may cut it off. */
typedef enum { EASR_FRAME_DONE, EASR_FRAME_SCORING, EASR_FRAME_SEARCHING, EASR_FRAME_JUDGING } easr_frame_stage;

struct easr_engine {
    easr_bundle bundle;
    easr_config config;
    easr_verifier verifier;
    easr_first_pass first_pass;
    easr_wake wake;
    easr_command command;
    bool spots, takes_commands;
    const uint32_t *context;
    bool pressed;
    easr_frame_stage stage;
    easr_gate gate; /* Of the command that is being judged. */
    uint32_t overruns;
    easr_awaited awaits, awaits_next;
    easr_awaited awaited_before; /* A wake phrase that is held, and may yet be refused. */
    uint32_t command_began;
    uint64_t listen_at, shut_at; /* The steps at which the caller's calls take effect, since the search runs behind. */
    uint64_t samples, flushed_frames, steps_scored;
};

#endif
