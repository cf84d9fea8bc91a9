/* edge_asr: wake phrases and voice commands from 16 kHz mono audio.
 *
 * The core uses no heap, floating point, OS call or global state. Events are the same on every CPU, and for every
 * way of cutting the audio into chunks. Any number of engines may share a bundle; one engine takes one caller at a
 * time.
 */
#ifndef EASR_H
#define EASR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EASR_SAMPLE_RATE 16000
#define EASR_FORMAT_VERSION 2 /* Earlier ones open too. */
#define EASR_ALIGNMENT 16     /* Of a bundle's bytes and of an engine's memory. */
#define EASR_MAX_WORDS 48
#define EASR_MAX_SLOTS 16
#define EASR_MAX_ITEM_SLOTS 32
#define EASR_CODE_BYTES 68
#define EASR_MAX_INTENTS 1024
#define EASR_ONE 1000 /* Confidence and sensitivity run from 0 to this. */

/* What the caller knows that the CPU has. 0 is always safe. */
#define EASR_CPU_AVX2 1
#define EASR_CPU_NEON 2
#define EASR_CPU_DOTPROD 4
#define EASR_CPU_VNNI 8 /* With AVX-512 F, BW, VL, CD and DQ. */

typedef enum {
    EASR_OK = 0,
    EASR_ERR_ARGUMENT = -1,
    EASR_ERR_MEMORY = -2, /* The block is too small, or not aligned. */
    EASR_ERR_NOT_A_BUNDLE = -3,
    EASR_ERR_VERSION = -4,
    EASR_ERR_CORRUPT = -5
} easr_status;

/* Bundles */

typedef struct {
    const uint8_t *bytes; /* Set by easr_bundle_open. */
} easr_bundle;

typedef enum {
    EASR_NAMES_PHRASE,
    EASR_NAMES_INTENT,
    EASR_NAMES_CONTEXT,
    EASR_NAMES_WORD,
    EASR_NAMES_SLOT,
    EASR_NAMES_VALUE, /* Each is a JSON value, so text has its quotes. */
    EASR_NAMES_SOURCE /* JSON documents: the sentences that the bundle was made from, then how they are written. */
} easr_names;

/* Checks all of the bundle, once. `bytes` is used in place: it must be aligned, never change and outlive engines. */
easr_status easr_bundle_open(easr_bundle *bundle, const void *bytes, size_t n_bytes);
uint32_t easr_bundle_count(const easr_bundle *bundle, easr_names names);
/* UTF-8 inside the bundle, or NULL if there is no such id. */
const char *easr_bundle_name(const easr_bundle *bundle, easr_names names, uint32_t id);

/* Events */

typedef enum {
    EASR_EVENT_NONE,
    EASR_EVENT_WAKE,
    EASR_EVENT_COMMAND,
    EASR_EVENT_REJECTED,
    EASR_EVENT_ANSWER /* Only after easr_engine_ask. */
} easr_event_kind;

typedef enum {
    EASR_REASON_NONE,
    EASR_REASON_NO_SPEECH,      /* Nothing followed the wake phrase, or the press. */
    EASR_REASON_NO_MATCH,       /* No whole, enabled sentence; or one with other words around it. */
    EASR_REASON_LOW_CONFIDENCE, /* The nearest sentence fits the sound too poorly. */
    EASR_REASON_AMBIGUOUS,      /* A sentence with another meaning fits about as well. */
    EASR_REASON_TOO_LONG
} easr_reason;

/* The values that are not in the bundle. A slot's number is `thousandths / 1000`. */
#define EASR_VALUE_NUMBER 4294967295u /* A duration's is in seconds. */
#define EASR_VALUE_SPAN 4294967294u
#define EASR_VALUE_CODE 4294967293u
#define EASR_VALUE_TIME 4294967292u   /* The number is the minutes since midnight. */
#define EASR_VALUE_DATE 4294967291u   /* The number is 100 times the month, plus the day. */
#define EASR_VALUE_REPEAT 4294967290u /* The number counts its items, whose slots are in `item_slots`. */

typedef struct {
    uint32_t slot;
    uint32_t value;      /* An id in EASR_NAMES_VALUE, or one of those above. */
    int64_t thousandths; /* The number, times 1000. */
    uint32_t confidence;
    union {
        uint32_t word;      /* For a span: the place, in the event's words, of the wildcard that has its times. */
        int32_t multiplier; /* For a range: the thousandths that the spoken digits were multiplied by. */
    };
    uint8_t first_word, n_words; /* The words that gave it. A fixed slot has none. */
    uint8_t code;                /* For a code: where its text begins in the meaning's `codes`. */
    bool secret;                 /* Neither that text nor the event's words belong in a log. */
    uint8_t repeat;              /* For a repeat: its id, from 1. */
    uint8_t in_repeat, item;     /* For an item's slot: that id, and the item's place, from 0. */
} easr_slot;

typedef struct {
    uint32_t intent, n_slots;
    easr_slot slots[EASR_MAX_SLOTS];
    uint32_t n_item_slots;
    easr_slot item_slots[EASR_MAX_ITEM_SLOTS]; /* In the order in which they were said. */
    char codes[EASR_CODE_BYTES];               /* Each ends with a zero byte. */
} easr_meaning;

/* All times count samples since the engine's start or reset. */
typedef struct {
    uint32_t word;
    uint64_t start, end;
} easr_word;

/* The measures behind a confidence. Costs are in 1/64 nat, relative to the best free sequence of phones. */
typedef struct {
    int32_t phones, steps; /* In the words; a step is 30 ms. */
    int32_t cost;          /* Of all the words. */
    int32_t worst_word;    /* The highest cost for each phone in one word. */
    int32_t worst_stretch; /* The highest cost of any run of steps, in a word or between two. */
    int32_t rival;         /* How much more the best sentence with another meaning costs. */
    int32_t decoy; /* How much more the nearest unlisted word costs than a word of the sentence, at the least. */
    int32_t blur;  /* The number of phone states that fit nearly as well as the best, summed over the steps. */
    int32_t voice; /* How much speech there was in the words. */
    int32_t faintest_word; /* The least of that for each step in one word. */
    int32_t before, after; /* How much clear speech there was next to the sentence. */
} easr_evidence;

typedef struct {
    easr_event_kind kind;
    easr_reason reason;
    uint32_t phrase; /* Of a wake. */
    bool yes;        /* Of an answer. */
    bool has_rival;  /* For an ambiguous rejection, `meaning` and `rival` are the two that it could be. */
    uint32_t confidence;
    uint64_t start, end;
    uint64_t at; /* How much audio had been taken when it came out, or would have with no `max_effort`. */
    uint32_t n_words;
    easr_word words[EASR_MAX_WORDS];
    easr_meaning meaning; /* Of a command. */
    easr_meaning rival;   /* The next best, if there is one. Its slots have no confidence. */
    easr_evidence evidence;
} easr_event;

/* Engines */

typedef struct easr_engine easr_engine;

typedef enum {
    EASR_MODE_WAKE, /* A command must follow a wake phrase. */
    EASR_MODE_ALWAYS,
    EASR_MODE_PUSH_TO_TALK /* A command must follow easr_engine_listen or easr_engine_press. */
} easr_mode;

typedef struct {
    uint32_t cpu;
    easr_mode mode;
    /* Hypotheses for each step, from 8 to 16384, at 50 to 100 bytes each. At most half go on to the next step.
     * Raise it if token_overflows climbs on real commands. */
    uint32_t max_tokens;
    /* Words remembered over all hypotheses, from 64 to 65535, at 20 bytes each. */
    uint32_t max_history;
    bool skip_silence;
    /* Work beyond about this many of a Cortex-M7's instructions for 10 ms of audio is put off until the next 10 ms. The
     * events are the same, but come out later, unless `overruns` rises. 0 is no limit, and the default except on
     * Cortex-M. */
    uint32_t max_effort;
} easr_config;

typedef struct {
    uint64_t samples;
    uint64_t steps, steps_scored; /* Their difference is what the silence detector saved. */
    uint32_t token_overflows, history_overflows;
    const char *kernels;
    uint64_t steps_looked_at; /* By the second look. */
    uint32_t overruns;        /* Times that work had waited too long: a sentence was refused, or `max_effort` passed. */
} easr_stats;

/* With pools that suit the bundle's grammar. */
easr_config easr_config_default(const easr_bundle *bundle);
/* The bytes that an engine needs, or 0 if `config` is out of range or does not suit the bundle. */
size_t easr_engine_size(const easr_bundle *bundle, const easr_config *config);
easr_status easr_engine_init(easr_engine **engine, void *memory, size_t n_bytes, const easr_bundle *bundle,
                             const easr_config *config);

/* Takes audio up to the next event, and returns the number of samples taken. Call it again with the rest. */
size_t easr_engine_feed(easr_engine *engine, const int16_t *pcm, size_t n_samples, easr_event *event);
/* Ends the stream. Call it until it returns false: each true gives an event. The engine is then reset. */
bool easr_engine_flush(easr_engine *engine, easr_event *event);
/* Forgets all audio, and counts time from 0 again. Context and sensitivity stay. */
void easr_engine_reset(easr_engine *engine);

/* Drops an open command with no event, as when audio was lost. Time goes on. */
void easr_engine_cancel(easr_engine *engine);
/* Takes one command now, as after a wake phrase. */
void easr_engine_listen(easr_engine *engine);
/* Takes a yes or a no now, in place of a command. A wake phrase ends the question with no answer. */
void easr_engine_ask(easr_engine *engine);
/* Push-to-talk: no pause ends the command while `down`, and letting go does. */
void easr_engine_press(easr_engine *engine, bool down);
/* Whether a command would be taken now. */
bool easr_engine_awake(const easr_engine *engine);
/* Whether speech has begun that an event may answer. */
bool easr_engine_hears_speech(const easr_engine *engine);
/* The best words so far of an open command. They may still change. */
uint32_t easr_engine_partial(const easr_engine *engine, easr_word words[EASR_MAX_WORDS]);

#define EASR_ALL_INTENTS 4294967295u
/* Enables the intents of one context, or EASR_ALL_INTENTS, and disables the others. */
easr_status easr_engine_set_context(easr_engine *engine, uint32_t context);
/* A result is accepted if its confidence is at least EASR_ONE - sensitivity. */
easr_status easr_engine_set_sensitivity(easr_engine *engine, uint32_t sensitivity);

#define EASR_DEFAULT_SENSITIVITY 65535
/* For one of EASR_NAMES_PHRASE or EASR_NAMES_INTENT. With EASR_DEFAULT_SENSITIVITY it follows the engine's again. */
easr_status easr_engine_set_own_sensitivity(easr_engine *engine, easr_names names, uint32_t id, uint32_t sensitivity);

easr_stats easr_engine_stats(const easr_engine *engine);

/* The second look: a far larger network, in a file of its own, which hears a result again if that is in doubt. It is
 * not linked unless these are called. */

typedef struct {
    const uint8_t *bytes; /* Set by easr_second_look_open. */
} easr_second_look;

/* As easr_bundle_open. */
easr_status easr_second_look_open(easr_second_look *look, const void *bytes, size_t n_bytes);
/* The bytes that it needs for each engine, or 0 if the bundle's model was not made to go with it. */
size_t easr_second_look_size(const easr_second_look *look, const easr_bundle *bundle);
/* Resets the engine, which from then on takes second looks, and has no `max_effort`. */
easr_status easr_engine_use_second_look(easr_engine *engine, void *memory, size_t n_bytes,
                                        const easr_second_look *look);

#ifdef __cplusplus
}
#endif
#endif
