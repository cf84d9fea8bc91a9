/* Listens for one command, and finds where it ends. */
#ifndef EASR_COMMAND_H
#define EASR_COMMAND_H

#include "decision.h"

#define EASR_FIT_STEPS 128

typedef struct {
    easr_case heard;
    bool expected;                       /* A wake phrase or the caller announced it, so even silence gets an answer. */
    int32_t speech_steps;                /* Since `heard.first_speech`. */
    uint32_t followed_to;                /* The step at which a nearer voice was last listened for. */
    uint32_t prepared_for;               /* The end of the speech on which the judging has begun. */
    uint32_t best_costs[EASR_FIT_STEPS]; /* The best path's cost after each recent step; they wrap. */
} easr_command;

typedef enum {
    EASR_GATE_PAUSE, /* A pause ends the command. */
    EASR_GATE_SOUND, /* Not yet, if it can wait: there is sound that the network has not scored. */
    EASR_GATE_HELD,  /* Only the deadline ends it. */
    EASR_GATE_SHUT   /* It ends now. */
} easr_gate;

/* Earlier speech is held against an unexpected command, back to the last thing that was understood. */
void easr_command_restart(easr_command *command, uint32_t step, bool expected);
/* The steps so far were a wake phrase. */
void easr_command_begin_after(easr_command *command, uint32_t step);
void easr_command_advance(easr_command *command, const easr_timeline *timeline, const easr_waits *waits,
                          const int16_t *costs);

/* Whether the words of a sentence under way explain these steps about as well as `cost` does. */
bool easr_command_explains(const easr_command *command, uint32_t start, int32_t cost);

/* True when the command is over. The event's kind is then NONE only if nothing was expected and nothing was said. If
 * `heard.has_second` is then set, the next call gives a second command. It may be left unfinished. */
bool easr_command_finish(easr_command *command, easr_verifier *verifier, easr_gate gate, easr_event *event);

#endif
