/* Each word of a finished sentence against what else a person would have said there.
 *
 * The phone loop cannot tell "down" said for "on" from "on" said with an accent. The word "down" can. */
#ifndef EASR_RIVALS_H
#define EASR_RIVALS_H

#include "confidence.h"
#include "sentence.h"

typedef struct {
    uint16_t label, start, end; /* The low bits of the steps. */
    /* How much more its best rival costs, with that rival's prior. EASR_NO_RIVAL if it has none, and EASR_UNJUDGED if
     * the model has forgotten the word. */
    int16_t margin;
} easr_margin;

/* It starts as zeros. A word that is judged again, between the same steps, keeps its margin. */
typedef struct {
    uint32_t n_words;
    easr_margin words[EASR_MAX_WORDS];
} easr_margins;

/* Fills `margins`, and puts the least of them in the sentence's evidence. `model` is heard up to `end`. It may be
 * left unfinished. */
void easr_add_rivals(easr_sentence *sentence, easr_verifier *verifier, easr_acoustic *model, uint32_t end,
                     easr_margins *margins);

#endif
