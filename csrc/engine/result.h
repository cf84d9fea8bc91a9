/* A path of the search, read out as words, slots and evidence, and judged. */
#ifndef EASR_RESULT_H
#define EASR_RESULT_H

#include "timeline.h"

/* What the search and its readers share. */
typedef struct {
    const easr_settings *settings;
    const easr_tag *tags;
    const uint8_t *word_phones;
    easr_timeline timeline;
    uint32_t threshold; /* The lowest confidence that is accepted. */
} easr_shared;

typedef struct {
    uint32_t start, end; /* Steps. */
    bool open;           /* The sentence may go on. */
    bool fits;           /* It is all remembered, and an event has room for it. */
    easr_evidence evidence;
} easr_outline;

/* Speech before `floor_step` is not held against the sentence. With no words, the outline begins and ends now. */
easr_outline easr_outline_of(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                             uint32_t floor_step);

/* Fills the event's words, slots and times. False if it has no room for them. */
bool easr_read_path(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token, easr_event *event);
uint32_t easr_read_words(const easr_shared *shared, const easr_decoder *decoder, const easr_token *token,
                         easr_word *words);

#endif
