/* A second look at each word of a finished sentence: would an unlisted word that sounds like it fit better?
 *
 * The phone loop cannot tell "van" said for "fan" from "fan" said with an accent. The dictionary can. */
#ifndef EASR_NEAR_WORDS_H
#define EASR_NEAR_WORDS_H

#include "result.h"

/* Writes for each word of the path how much more its best decoy costs, or EASR_NO_RIVAL, and returns the least. */
int32_t easr_decoy_margins(const easr_shared *shared, const easr_decoder *decoder, uint16_t last,
                           int16_t margins[EASR_MAX_WORDS]);

#endif
