/* The public engine: asleep, awake, then a command or a rejection. */
#include "state.h"

#define WAKE_TOKENS 256
#define USUAL_TOKENS 768
#define FEWEST_TOKENS 8
#define FEWEST_RECORDS 64
#define SHARED_STEPS 2
#define SAME_BREATH 18    /* Steps from a result to the start of the next command. */
#define LAST_ROOM 6       /* Steps of the queue that are kept for the network and the wake phrases. */
#define CASE_EFFORT 20000 /* Reading the best sentence, after each step. */
#define NEVER UINT64_MAX

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define USUAL_EFFORT 1150000 /* About twice what en-us needs to keep up. */
#else
#define USUAL_EFFORT 0
#endif

static bool has(const easr_bundle *bundle, easr_names names) { return easr_bundle_count(bundle, names) > 0; }

/* Each token that goes on leads to three or so. The search of a second look is twice as wide, and has a large machine.
 * Paths share most of their words, unless the search is wide or sentences are long. */
easr_config easr_config_default(const easr_bundle *bundle) {
    const easr_settings *settings = easr_bundle_settings(bundle);
    uint32_t active = settings->command_search.max_active, tokens = USUAL_TOKENS;
    if (!easr_bundle_section(bundle, EASR_SECTION_SECOND_LOOK).size && active < USUAL_TOKENS / 4)
        tokens = (uint32_t)easr_max(4 * (int32_t)active, FEWEST_RECORDS);
    bool shares = tokens < USUAL_TOKENS && settings->past_steps < EASR_TIMELINE_STEPS;
    return (easr_config){.mode = has(bundle, EASR_NAMES_PHRASE) ? EASR_MODE_WAKE : EASR_MODE_ALWAYS,
                         .max_tokens = tokens,
                         .max_history = shares ? tokens : 2 * tokens + FEWEST_RECORDS,
                         .skip_silence = true,
                         .max_effort = USUAL_EFFORT};
}

static easr_graph graph_in(const easr_bundle *bundle, easr_section section) {
    return easr_graph_view(easr_bundle_section(bundle, section).bytes);
}

/* A small graph needs no more tokens than it has states. */
static void layout_decoder(easr_decoder *decoder, easr_arena *arena, easr_graph graph, easr_search_options options,
                           uint32_t max_tokens, uint32_t max_history, uint32_t fewest_tokens) {
    if (options.max_active > max_tokens / 2) options.max_active = max_tokens / 2;
    uint32_t enough = graph.n_states > fewest_tokens ? graph.n_states : fewest_tokens;
    if (enough < max_tokens) max_tokens = enough;
    if (max_history > 2 * max_tokens + FEWEST_RECORDS) max_history = 2 * max_tokens + FEWEST_RECORDS;
    easr_decoder_layout(decoder, arena, &graph, &options, max_tokens, max_history);
}

/* With no engine, it only counts the bytes. */
static size_t layout(easr_engine *engine, const easr_bundle *bundle, const easr_config *config) {
    easr_arena arena = {(uint8_t *)engine, 0};
    easr_arena_take(&arena, sizeof *engine);
    const easr_settings *settings = easr_bundle_settings(bundle);
    easr_span own = easr_bundle_section(bundle, EASR_SECTION_SENSITIVITIES);
    uint16_t *sensitivities = easr_arena_take(&arena, own.size);
    if (engine) {
        engine->verifier.of_phrases = memcpy(sensitivities, own.bytes, own.size);
        engine->verifier.of_intents = sensitivities + easr_bundle_count(bundle, EASR_NAMES_PHRASE);
    }
    easr_decoder unused;
    easr_first_pass unused_pass;
    easr_first_pass_layout(engine ? &engine->first_pass : &unused_pass, &arena, bundle, config);
    if (has(bundle, EASR_NAMES_PHRASE))
        layout_decoder(engine ? &engine->wake.decoder : &unused, &arena, graph_in(bundle, EASR_SECTION_WAKE_GRAPH),
                       settings->wake_search, WAKE_TOKENS,
                       FEWEST_RECORDS + 4 * easr_bundle_count(bundle, EASR_NAMES_PHRASE), FEWEST_TOKENS);
    if (has(bundle, EASR_NAMES_INTENT))
        layout_decoder(engine ? &engine->command.heard.decoder : &unused, &arena,
                       graph_in(bundle, EASR_SECTION_COMMAND_GRAPH), settings->command_search, config->max_tokens,
                       config->max_history, FEWEST_TOKENS + graph_in(bundle, EASR_SECTION_ANSWER_GRAPH).n_states);
    return arena.used;
}

size_t easr_engine_size(const easr_bundle *bundle, const easr_config *config) {
    bool valid = config->max_tokens >= FEWEST_TOKENS && config->max_tokens <= 16384 &&
                 config->max_history >= FEWEST_RECORDS && config->max_history <= UINT16_MAX &&
                 config->max_effort <= INT32_MAX && (uint32_t)config->mode <= EASR_MODE_PUSH_TO_TALK &&
                 has(bundle, config->mode == EASR_MODE_WAKE ? EASR_NAMES_PHRASE : EASR_NAMES_INTENT);
    return valid ? layout(NULL, bundle, config) : 0;
}

easr_status easr_engine_init(easr_engine **out, void *memory, size_t n_bytes, const easr_bundle *bundle,
                             const easr_config *config) {
    size_t needed = out && bundle && config ? easr_engine_size(bundle, config) : 0;
    if (!needed) return EASR_ERR_ARGUMENT;
    if (!memory || n_bytes < needed || (uintptr_t)memory % EASR_ALIGNMENT) return EASR_ERR_MEMORY;
    easr_engine *engine = *out = memset(memory, 0, needed);
    layout(engine, bundle, config);
    engine->bundle = *bundle;
    engine->config = *config;
    engine->spots = has(bundle, EASR_NAMES_PHRASE) && config->mode != EASR_MODE_PUSH_TO_TALK;
    engine->takes_commands = has(bundle, EASR_NAMES_INTENT);
    engine->verifier.settings = easr_bundle_settings(bundle);
    engine->verifier.tags = (const easr_tag *)easr_bundle_section(bundle, EASR_SECTION_TAGS).bytes;
    engine->verifier.word_phones = easr_bundle_section(bundle, EASR_SECTION_WORD_PHONES).bytes;
    engine->verifier.decoys = easr_bundle_section(bundle, EASR_SECTION_DECOYS).bytes;
    engine->verifier.triphones = easr_unless_empty(easr_bundle_section(bundle, EASR_SECTION_TRIPHONES));
    engine->verifier.pauses = easr_unless_empty(easr_bundle_section(bundle, EASR_SECTION_PAUSES));
    engine->verifier.first_pass = &engine->first_pass.again.acoustic;
    engine->verifier.sensitivity = (uint16_t)engine->verifier.settings->sensitivity;
    easr_engine_reset(engine);
    return EASR_OK;
}

static uint32_t now(const easr_engine *engine) { return (uint32_t)engine->verifier.timeline.now; }

static void await(easr_engine *engine, easr_awaited what) {
    engine->awaits = engine->takes_commands ? what : EASR_NOTHING;
    engine->command_began = now(engine);
    if (!engine->awaits) return;
    easr_section graph = what == EASR_ANSWER ? EASR_SECTION_ANSWER_GRAPH : EASR_SECTION_COMMAND_GRAPH;
    engine->command.heard.decoder.graph = graph_in(&engine->bundle, graph);
    engine->command.heard.decoder.enabled = what == EASR_ANSWER ? NULL : engine->context;
    engine->command.heard.asking = what == EASR_ANSWER;
    easr_command_restart(&engine->command, now(engine), what > EASR_ANY_COMMAND);
}

static void rest(easr_engine *engine) {
    await(engine, engine->config.mode == EASR_MODE_ALWAYS ? EASR_ANY_COMMAND : EASR_NOTHING);
}

/* Starts the searches afresh at `step`, with silence behind them. */
static void resume_at(easr_engine *engine, uint64_t step) {
    easr_timeline_skip_to(&engine->verifier.timeline, step);
    engine->verifier.look_end = engine->verifier.look_first;
    if (engine->spots) easr_wake_restart(&engine->wake, now(engine));
    rest(engine);
}

void easr_engine_cancel(easr_engine *engine) {
    engine->listen_at = engine->shut_at = NEVER;
    engine->pressed = false;
    if (engine->stage == EASR_FRAME_JUDGING) engine->stage = EASR_FRAME_DONE;
    easr_abandon(&engine->verifier);
    engine->command.heard.floor_step = now(engine);
    resume_at(engine, engine->verifier.timeline.now);
}

void easr_engine_reset(easr_engine *engine) {
    easr_first_pass_reset(&engine->first_pass);
    memset(&engine->verifier.timeline, 0, sizeof engine->verifier.timeline);
    engine->samples = engine->flushed_frames = engine->steps_scored = engine->verifier.steps_looked_at = 0;
    engine->command.heard.cut_off = false;
    engine->stage = EASR_FRAME_DONE;
    easr_engine_cancel(engine);
}

/* The command's search starts at the phrase's end, so no pause is needed. They may share steps: "jarvis, stop". */
static void spot(easr_engine *engine, int16_t *costs) {
    easr_wake *wake = &engine->wake;
    easr_sighting sighting;
    if (!wake->holding) engine->awaited_before = engine->awaits;
    /* A doubtful phrase is not worth the loss of a command under way. */
    bool sure_only = !wake->holding && engine->awaits > EASR_ANY_COMMAND;
    if (!easr_wake_advance(wake, &engine->verifier, costs, sure_only, &sighting)) return;
    /* In "turn off the computer", the word is part of the command. */
    if (!wake->holding && engine->awaits &&
        easr_command_explains(&engine->command, sighting.sentence.start, sighting.sentence.evidence.cost))
        return;
    if (!wake->holding || easr_since(now(engine), engine->command_began) > SHARED_STEPS)
        await(engine, EASR_ANNOUNCED_COMMAND);
    if (engine->awaits) easr_command_begin_after(&engine->command, now(engine));
    easr_wake_hold(wake, &sighting);
}

static uint32_t step_effort(const easr_engine *engine) {
    return CASE_EFFORT + engine->first_pass.live.acoustic.effort + easr_decoder_effort(&engine->wake.decoder) +
           (engine->awaits ? easr_decoder_effort(&engine->command.heard.decoder) : 0);
}

static void search(easr_engine *engine) {
    easr_timeline *timeline = &engine->verifier.timeline;
    const easr_acoustic *model = &engine->first_pass.live.acoustic;
    uint64_t step;
    engine->steps_scored++;
    int16_t *costs = easr_first_pass_score(&engine->first_pass, &step);
    if (!costs) return;
    if (step != timeline->now) resume_at(engine, step);
    if (step >= engine->listen_at) {
        engine->listen_at = NEVER;
        await(engine, engine->awaited_before = engine->awaits_next);
    }
    easr_timeline_add(timeline, model->summary, engine->awaits > EASR_ANY_COMMAND || easr_engine_hears_speech(engine));
    easr_timeline_excuse(timeline, (uint32_t)step, costs);
    if (engine->awaits) easr_command_advance(&engine->command, timeline, &engine->verifier.settings->waits, costs);
    if (engine->spots) spot(engine, costs);
}

static easr_gate gate(const easr_engine *engine, bool stream_over) {
    uint64_t step = engine->verifier.timeline.now;
    if (stream_over || step >= engine->shut_at) return EASR_GATE_SHUT;
    if (engine->pressed || engine->shut_at != NEVER) return EASR_GATE_HELD;
    return easr_first_pass_sound_since(&engine->first_pass, step) ? EASR_GATE_SOUND : EASR_GATE_PAUSE;
}

static void judge_wake(easr_engine *engine, bool stream_over, easr_event *event) {
    easr_wake_judge(&engine->wake, &engine->verifier, stream_over, event);
    if (engine->wake.holding || event->kind != EASR_EVENT_NONE || engine->awaited_before == EASR_ANNOUNCED_COMMAND)
        return;
    /* It was some other speech, which counts against a sentence that follows. */
    engine->command.heard.floor_step = engine->wake.held.sentence.start;
    await(engine, engine->awaited_before == EASR_NEXT_COMMAND ? EASR_NOTHING : engine->awaited_before);
}

/* Judging has kept the audio waiting for as long as it can. What was not judged never passes. */
static void give_up(easr_engine *engine, easr_event *event) {
    engine->overruns++;
    easr_abandon(&engine->verifier);
    engine->command.heard.has_second = false;
    easr_reject(&engine->command.heard, &engine->verifier, EASR_REASON_TOO_LONG, event);
}

static void judge_command(easr_engine *engine, easr_event *event) {
    bool unasked = engine->awaits == EASR_NEXT_COMMAND;
    bool over = easr_command_finish(&engine->command, &engine->verifier, engine->gate, event);
    if (engine->verifier.unfinished) {
        if (easr_first_pass_room(&engine->first_pass) > LAST_ROOM) return;
        give_up(engine, event);
    } else if (!over) {
        if (unasked && !engine->command.speech_steps && easr_since(now(engine), engine->command_began) > SAME_BREATH)
            rest(engine);
        return;
    }
    if (engine->command.heard.has_second) return;
    if (engine->listen_at == NEVER) { /* Else the button is for the next command. */
        engine->pressed = false;
        engine->shut_at = NEVER;
    }
    if (event->kind == EASR_EVENT_COMMAND && engine->config.mode == EASR_MODE_WAKE)
        await(engine, EASR_NEXT_COMMAND);
    else
        rest(engine);
    if (unasked && event->kind == EASR_EVENT_REJECTED) event->kind = EASR_EVENT_NONE;
}

/* Sets the event's kind to NONE if there is none. What was left unfinished goes on, whatever the caller did since. */
static void take_event(easr_engine *engine, bool stream_over, easr_event *event) {
    bool resumes = engine->verifier.unfinished;
    engine->verifier.unfinished = false;
    if (!resumes) engine->gate = gate(engine, stream_over);
    event->kind = EASR_EVENT_NONE;
    if (engine->wake.holding)
        judge_wake(engine, stream_over, event);
    else if (engine->awaits && (resumes || engine->listen_at == NEVER || stream_over))
        judge_command(engine, event);
    if (engine->verifier.unfinished) event->kind = EASR_EVENT_NONE;
}

static bool may_sleep(const easr_engine *engine) {
    bool under_way = engine->awaits > EASR_ANY_COMMAND || easr_engine_hears_speech(engine);
    return engine->config.skip_silence && !under_way && !engine->wake.holding && engine->listen_at == NEVER;
}

/* At most one step of the search for each frame, which bounds a call's time and still catches up after a sleep. */
static void begin_frame(easr_engine *engine) {
    easr_first_pass *pass = &engine->first_pass;
    easr_late_acoustic *second_look = engine->verifier.second_look;
    const easr_step_note *note = easr_first_pass_follow(pass, may_sleep(engine));
    if (note) {
        uint32_t step = (uint32_t)pass->steps - 1;
        engine->verifier.timeline.level[step % EASR_TIMELINE_STEPS] = note->decibels;
        engine->verifier.timeline.heard = step + 1;
        if (second_look) second_look->hear(second_look, step, pass->front_end.bands_q8);
    }
    if (second_look) second_look->work(second_look);
    if (easr_first_pass_waiting(pass)) engine->stage = EASR_FRAME_SCORING;
}

/* Does the next part of a frame's work. False if there is none, or too little effort is left for it. */
static bool work(easr_engine *engine, easr_event *event) {
    easr_verifier *verifier = &engine->verifier;
    if (engine->stage == EASR_FRAME_DONE) {
        if (!engine->first_pass.lag) return false;
        begin_frame(engine);
    } else if (engine->stage == EASR_FRAME_SCORING) {
        if (!easr_first_pass_prepare(&engine->first_pass, &verifier->effort)) return false;
        engine->stage = EASR_FRAME_SEARCHING;
    } else if (engine->stage == EASR_FRAME_SEARCHING) {
        if (!easr_spend(&verifier->effort, step_effort(engine), easr_decoder_risk(&engine->command.heard.decoder)))
            return false;
        search(engine);
        engine->stage = EASR_FRAME_JUDGING;
    } else {
        take_event(engine, false, event);
        if (verifier->unfinished) return false;
        engine->stage = EASR_FRAME_DONE;
    }
    return true;
}

/* Follows the front end up to the next event, or as far as the effort goes. */
static void follow(easr_engine *engine, uint32_t max_effort, easr_event *event) {
    const easr_first_pass *pass = &engine->first_pass;
    engine->verifier.effort = (easr_effort){max_effort, 0};
    while (event->kind == EASR_EVENT_NONE && work(engine, event)) continue;
    event->at = engine->samples - (pass->lag + 1) * EASR_HOP + easr_mfcc_needed(&pass->front_end.mfcc);
}

static void feed_frame(easr_engine *engine, const int16_t *pcm, size_t n_samples, uint32_t max_effort,
                       easr_event *event) {
    if (!easr_front_end_feed(&engine->first_pass.front_end, pcm, n_samples)) return;
    engine->first_pass.lag++;
    follow(engine, max_effort, event);
    for (; event->kind == EASR_EVENT_NONE && !easr_first_pass_room(&engine->first_pass); engine->overruns++)
        follow(engine, max_effort, event);
}

size_t easr_engine_feed(easr_engine *engine, const int16_t *pcm, size_t n_samples, easr_event *event) {
    size_t taken = 0;
    event->kind = EASR_EVENT_NONE;
    while (taken < n_samples && event->kind == EASR_EVENT_NONE) {
        size_t count = easr_mfcc_needed(&engine->first_pass.front_end.mfcc);
        if (count > n_samples - taken) count = n_samples - taken;
        engine->samples += count;
        feed_frame(engine, pcm + taken, count, engine->config.max_effort, event);
        taken += count;
    }
    return taken;
}

static void keep_within(easr_event *event, uint64_t end) {
    if (event->start > end) event->start = end;
    if (event->end > end) event->end = end;
    for (easr_word *word = event->words; word < event->words + event->n_words; word++) {
        if (word->start > end) word->start = end;
        if (word->end > end) word->end = end;
    }
}

bool easr_engine_flush(easr_engine *engine, easr_event *event) {
    const uint32_t frames = EASR_FRAMES_PER_STEP * (engine->first_pass.scorer.network.look_ahead + 2 + EASR_BATCH);
    event->kind = EASR_EVENT_NONE;
    if (!engine->flushed_frames) {
        follow(engine, 0, event);
        if (event->kind != EASR_EVENT_NONE) return true;
        engine->command.heard.cut_off = true;
        engine->command.heard.cut_step = (uint32_t)engine->first_pass.steps;
    }
    /* Silence pushes the last audio through the network's look-ahead. */
    for (; event->kind == EASR_EVENT_NONE && engine->flushed_frames < frames; engine->flushed_frames++)
        feed_frame(engine, NULL, easr_mfcc_needed(&engine->first_pass.front_end.mfcc), 0, event);
    if (event->kind == EASR_EVENT_NONE && engine->wake.holding) take_event(engine, true, event);
    if (event->kind == EASR_EVENT_NONE) take_event(engine, true, event);
    if (event->kind == EASR_EVENT_NONE) {
        easr_engine_reset(engine);
        return false;
    }
    keep_within(event, event->at = engine->samples);
    return true;
}

static void await_next(easr_engine *engine, easr_awaited what) {
    if (!engine->takes_commands) return;
    engine->awaits_next = what;
    engine->listen_at = engine->first_pass.front_end.steps;
    engine->shut_at = NEVER;
}

void easr_engine_listen(easr_engine *engine) { await_next(engine, EASR_ANNOUNCED_COMMAND); }
void easr_engine_ask(easr_engine *engine) { await_next(engine, EASR_ANSWER); }

void easr_engine_press(easr_engine *engine, bool down) {
    if (!engine->takes_commands || down == engine->pressed) return;
    engine->pressed = down;
    /* A press that comes before the last release has taken effect carries that command on. */
    bool asking = (engine->listen_at == NEVER ? engine->awaits : engine->awaits_next) == EASR_ANSWER;
    bool ended = engine->shut_at == NEVER || (engine->verifier.unfinished && engine->gate == EASR_GATE_SHUT);
    if (down && ended) await_next(engine, asking ? EASR_ANSWER : EASR_ANNOUNCED_COMMAND);
    engine->shut_at = down ? NEVER : engine->first_pass.front_end.steps + 2;
}

bool easr_engine_awake(const easr_engine *engine) {
    easr_awaited awaits = engine->wake.holding ? engine->awaited_before : engine->awaits;
    return awaits > EASR_NEXT_COMMAND || engine->listen_at != NEVER;
}

bool easr_engine_hears_speech(const easr_engine *engine) { return engine->awaits && engine->command.speech_steps; }

uint32_t easr_engine_partial(const easr_engine *engine, easr_word words[EASR_MAX_WORDS]) {
    const easr_decoder *decoder = &engine->command.heard.decoder;
    const easr_token *best = engine->awaits > EASR_NEXT_COMMAND ? easr_decoder_best(decoder) : NULL;
    if (!best) return 0;
    easr_sentence so_far;
    easr_read_sentence(&so_far, &engine->verifier, decoder, best);
    return easr_write_words(&so_far, &engine->verifier.timeline, words);
}

easr_status easr_engine_set_context(easr_engine *engine, uint32_t context) {
    const easr_bundle *bundle = &engine->bundle;
    const uint32_t *masks = (const uint32_t *)easr_bundle_section(bundle, EASR_SECTION_CONTEXTS).bytes;
    if (context != EASR_ALL_INTENTS && context >= easr_bundle_count(bundle, EASR_NAMES_CONTEXT))
        return EASR_ERR_ARGUMENT;
    engine->context = context == EASR_ALL_INTENTS ? NULL : masks + context * easr_bundle_mask_words(bundle);
    if (engine->awaits != EASR_ANSWER) engine->command.heard.decoder.enabled = engine->context;
    return EASR_OK;
}

easr_status easr_engine_set_sensitivity(easr_engine *engine, uint32_t sensitivity) {
    if (sensitivity > EASR_ONE) return EASR_ERR_ARGUMENT;
    engine->verifier.sensitivity = (uint16_t)sensitivity;
    return EASR_OK;
}

easr_status easr_engine_set_own_sensitivity(easr_engine *engine, easr_names names, uint32_t id, uint32_t sensitivity) {
    if ((names != EASR_NAMES_PHRASE && names != EASR_NAMES_INTENT) || id >= easr_bundle_count(&engine->bundle, names) ||
        (sensitivity > EASR_ONE && sensitivity != EASR_DEFAULT_SENSITIVITY))
        return EASR_ERR_ARGUMENT;
    (names == EASR_NAMES_PHRASE ? engine->verifier.of_phrases : engine->verifier.of_intents)[id] =
        (uint16_t)sensitivity;
    return EASR_OK;
}

easr_stats easr_engine_stats(const easr_engine *engine) {
    const easr_decoder *wake = &engine->wake.decoder, *command = &engine->command.heard.decoder;
    return (easr_stats){engine->samples,
                        engine->first_pass.front_end.steps,
                        engine->steps_scored,
                        wake->token_overflows + command->token_overflows,
                        wake->history_overflows + command->history_overflows,
                        engine->first_pass.front_end.mfcc.kernels->name,
                        engine->verifier.steps_looked_at,
                        engine->overruns};
}
