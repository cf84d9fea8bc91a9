/* Accepts or rejects what a command's search has found: from the first pass if that is sure, else on a second look. */
#ifndef EASR_DECISION_H
#define EASR_DECISION_H

#include "../verify/rivals.h"

/* Which search of the past was left unfinished. */
typedef enum {
    EASR_AGAIN_NONE,
    EASR_AGAIN_NEARER_VOICE,
    EASR_AGAIN_SECOND_OF_TWO,
    EASR_AGAIN_FIRST_OF_TWO,
    EASR_AGAIN_AS_ONE
} easr_again;

typedef struct {
    easr_decoder decoder;
    bool asking;           /* The graph is that of no and yes. */
    uint32_t began;        /* The search's first step. */
    uint32_t floor_step;   /* Speech before this is not held against the sentence. */
    uint32_t first_speech; /* Since then. */
    bool interrupted;      /* A nearer voice began while another was talking. */
    bool cut_off;          /* The audio ends at `cut_step`. */
    uint32_t cut_step;

    /* The best whole sentence so far, if the search has reached one. */
    bool reached;
    bool complete; /* It is about the best of all paths. */
    easr_token token;
    easr_sentence sentence;
    easr_margins margins;

    /* The end of the whole sentence that has fitted best so far, and its cost. Another may follow it. */
    uint32_t good_end;
    int64_t good_cost;
    bool has_second; /* Another command follows the one just given, from `second_first` to `second_end`. */
    uint32_t second_first, second_end;
    easr_again again;
    bool searching;       /* That search has begun. */
    uint32_t first_again; /* Where it begins, for the first of two. */
    easr_acoustic *model; /* The one that was last judged by, with its judge. */
    const easr_judge *judge;
} easr_case;

bool easr_in_sentence(const easr_decoder *decoder);

/* Reads the best whole sentence, with the speech around it from `floor` to `end`. */
void easr_read_case(easr_case *heard, const easr_verifier *verifier, uint32_t floor, uint32_t end);
/* Notes the sentence that has just been read, if it is the best so far. */
void easr_note_good_end(easr_case *heard, const easr_judge *judge);
/* The step at which the sentence ended, or any speech after it. */
uint32_t easr_last_speech(const easr_case *heard, const easr_timeline *timeline);

/* The next three may be left unfinished, and two need the case to have been read. What was `expected` is never too
 * hopeless for a second look. */

/* Does ahead of time what deciding would begin with, and leaves the search as it is. `scratch` is overwritten. */
void easr_prepare(easr_case *heard, easr_verifier *verifier, bool expected, easr_event *scratch);
void easr_decide(easr_case *heard, easr_verifier *verifier, bool expected, easr_event *event);

void easr_decide_second(easr_case *heard, easr_verifier *verifier, easr_event *event);
/* Without judging. */
void easr_reject(easr_case *heard, const easr_verifier *verifier, easr_reason reason, easr_event *event);

#endif
