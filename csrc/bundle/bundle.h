/* The bundle's sections. docs/architecture.md gives the overview. */
#ifndef EASR_BUNDLE_H
#define EASR_BUNDLE_H

#include "../search/decoder.h"

typedef enum {
    EASR_SECTION_MFCC,
    EASR_SECTION_FEATURES,
    EASR_SECTION_NETWORK,
    EASR_SECTION_GATE, /* A network with EASR_TILE_ROWS outputs. */
    EASR_SECTION_COSTS,
    EASR_SECTION_SETTINGS,
    EASR_SECTION_SENSITIVITIES, /* A uint16 for each phrase, then for each intent. */
    EASR_SECTION_WAKE_GRAPH,    /* Empty if there are no wake phrases. */
    EASR_SECTION_COMMAND_GRAPH, /* Empty if there are no intents. */
    EASR_SECTION_ANSWER_GRAPH,  /* No and yes, as intents 0 and 1. */
    EASR_SECTION_TAGS,
    EASR_SECTION_WORD_PHONES, /* A byte for each word: its number of phones, or 0 for a wildcard. */
    EASR_SECTION_DECOYS,
    EASR_SECTION_CONTEXTS, /* For each context, a bit for each intent, in whole 32-bit words. */
    EASR_SECTION_NAMES,    /* One for each easr_names: a count, that many offsets, and the strings. */
    /* Format 1 ends here. A section that a bundle lacks is empty. */
    EASR_SECTION_PAUSES = EASR_SECTION_NAMES + EASR_NAMES_SOURCE + 1, /* Empty, or each intent's open wait as uint16. */
    EASR_SECTION_TRIPHONES,
    EASR_SECTION_SECOND_LOOK, /* Empty, or easr_look_settings. */
    EASR_SECTIONS
} easr_section;

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* The CRC-32 of all that follows it. */
    uint32_t size;
} easr_file_header;

typedef struct {
    easr_file_header file;
    struct {
        uint32_t offset, size;
    } sections[EASR_SECTIONS];
} easr_bundle_header;

typedef enum {
    EASR_TAG_VALUE,     /* Sets the slot to the value with the operand's id. */
    EASR_TAG_DEFAULT,   /* The same, unless the slot is set. */
    EASR_TAG_ADD,       /* Adds thousandths to the group of digits under way. */
    EASR_TAG_MULTIPLY,  /* Ends the group, which counts `operand` times. */
    EASR_TAG_NUMBER,    /* Sets the slot to the number so far, times the operand's thousandths. */
    EASR_TAG_SPAN,      /* Sets the slot to the times of the last word. */
    EASR_TAG_CHARACTER, /* Adds the operand to the code under way, and once more for each 1000 that was added. */
    EASR_TAG_CODE,      /* Sets the slot to that code, which is secret unless the operand is 0. */
    EASR_TAG_TIME,      /* Sets the slot to the number so far, as minutes on the clock. */
    EASR_TAG_DATE,      /* Sets the slot to the number so far, as a date. */
    EASR_TAG_NAME,      /* Sets the slot to what is held. */
    EASR_TAG_REPEAT,    /* Sets the slot to a repeat, and begins its first item, which takes the slots that follow. */
    EASR_TAG_NEXT,      /* Begins its next item. */
    EASR_TAG_END,       /* Ends the repeat. */
    EASR_TAG_DURATION,  /* Sets the slot to the number so far, as seconds. */
    EASR_TAG_OPERATIONS
} easr_tag_operation;

/* In place of a slot. A shared list does not know its slot, so its value is held for EASR_TAG_NAME. */
#define EASR_HELD UINT16_MAX

typedef struct {
    uint16_t operation, slot;
    int32_t operand;
} easr_tag;

/* A result must pass four tests. Each is a logistic function of the same measures, and they are multiplied. */
enum { EASR_TEST_FIT, EASR_TEST_RIVAL, EASR_TEST_ALONE, EASR_TEST_LISTED, EASR_TESTS };
#define EASR_MEASURES 16
#define EASR_CURVE_STEPS 8

typedef struct {
    int32_t caps[EASR_MEASURES];
    int32_t weights_q12[EASR_TESTS][EASR_MEASURES];
    int32_t curve_q15[EASR_CURVE_STEPS + 1]; /* The confidence for products from a half to 1, evenly spaced. */
} easr_judge;

/* In steps. */
typedef struct {
    int32_t closed; /* The pause that ends a sentence that cannot go on. */
    int32_t brief;  /* That ends one of few phones, with no wake phrase before it; and speech that is no sentence. */
    int32_t open;   /* That ends one that may go on. */
    int32_t incomplete; /* That ends an unfinished one. */
    int32_t no_speech;  /* From the wake phrase to the first speech. */
    int32_t longest;    /* From the first speech to the end. */
} easr_waits;

#define EASR_LONGEST_WAIT 480

typedef struct {
    uint32_t sensitivity;
    uint32_t past_steps; /* How far back a finished sentence can be heard again: a power of two. */
    easr_waits waits;
    easr_search_options wake_search, command_search;
    easr_judge wake_judge, command_judge;
} easr_settings;

/* Judging has three outcomes. A confidence from `sure` up is a yes, and a fit below `hopeless` a no. */
typedef struct {
    uint32_t hopeless, sure;
    easr_judge judge; /* After the second look. */
} easr_doubt;

typedef struct {
    uint32_t units_id; /* A second look suits the bundle if its own is the same. */
    int32_t share_q8;  /* Its share in the scores. */
    easr_doubt wake, command;
} easr_look_settings;

/* Checks the magic number, version, size and checksum with which bundles and second looks begin. */
easr_status easr_file_check(const void *bytes, size_t n_bytes, const char magic[8], uint32_t newest,
                            size_t fewest_bytes);

easr_span easr_bundle_section(const easr_bundle *bundle, easr_section section);

static inline const easr_settings *easr_bundle_settings(const easr_bundle *bundle) {
    return (const easr_settings *)easr_bundle_section(bundle, EASR_SECTION_SETTINGS).bytes;
}

static inline uint32_t easr_bundle_mask_words(const easr_bundle *bundle) {
    return (easr_bundle_count(bundle, EASR_NAMES_INTENT) + 31) / 32;
}

#endif
