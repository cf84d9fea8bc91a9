/* Listens for one command: finds where it ends, and accepts or rejects it. */
#ifndef EASR_LISTENER_H
#define EASR_LISTENER_H

#include "result.h"

#define EASR_FIT_STEPS 128

typedef struct {
    easr_decoder decoder;
    bool expected;       /* A wake phrase or the caller announced it, so even silence gets an answer. */
    bool asking;         /* The graph is that of no and yes. */
    uint32_t floor_step; /* Speech before this is not the command's. */
    uint32_t first_speech;
    int32_t speech_steps;                /* Since `first_speech`. */
    uint32_t best_costs[EASR_FIT_STEPS]; /* The best path's cost after each recent step; they wrap. */
} easr_listener;

typedef enum {
    EASR_GATE_PAUSE, /* A pause ends the command. */
    EASR_GATE_SOUND, /* Not yet, if it can wait: there is sound that the network has not scored. */
    EASR_GATE_HELD,  /* Only the deadline ends it. */
    EASR_GATE_SHUT   /* It ends now. */
} easr_gate;

void easr_listener_restart(easr_listener *listener, uint32_t step, bool expected);
/* The steps so far were a wake phrase. */
void easr_listener_begin_after(easr_listener *listener, uint32_t step);
void easr_listener_advance(easr_listener *listener, const easr_shared *shared, const int16_t *costs);

/* Whether the words of a sentence under way explain these steps about as well as `cost` does. */
bool easr_listener_explains(const easr_listener *listener, const easr_shared *shared, uint32_t start, int32_t cost);

/* True when the command is over. The event's kind is then NONE only if nothing was expected and nothing was said. */
bool easr_listener_finish(easr_listener *listener, const easr_shared *shared, easr_gate gate, easr_event *event);

#endif
