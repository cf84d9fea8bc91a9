#include "bundle.h"

#include "../frontend/features.h"
#include "../acoustic/costs.h"
#include "../acoustic/network.h"
#include "decoys.h"

easr_span easr_bundle_section(const easr_bundle *bundle, easr_section section) {
    const easr_bundle_header *header = (const easr_bundle_header *)bundle->bytes;
    if (header->file.version == 1 && section >= EASR_SECTION_PAUSES) return (easr_span){NULL, 0};
    return (easr_span){bundle->bytes + header->sections[section].offset, header->sections[section].size};
}

static easr_span names_section(const easr_bundle *bundle, easr_names names) {
    return easr_bundle_section(bundle, (easr_section)(EASR_SECTION_NAMES + (int)names));
}

uint32_t easr_bundle_count(const easr_bundle *bundle, easr_names names) {
    return (uint32_t)names > EASR_NAMES_SOURCE ? 0 : *(const uint32_t *)names_section(bundle, names).bytes;
}

const char *easr_bundle_name(const easr_bundle *bundle, easr_names names, uint32_t id) {
    if (id >= easr_bundle_count(bundle, names)) return NULL;
    const uint8_t *table = names_section(bundle, names).bytes;
    return (const char *)table + ((const uint32_t *)table)[1 + id];
}

static uint32_t crc32(const uint8_t *bytes, size_t count) {
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = (table[byte] >> 1) ^ (table[byte] & 1 ? UINT32_C(0xEDB88320) : 0);
    }
    for (size_t i = 0; i < count; i++) crc = table[(crc ^ bytes[i]) & 0xFF] ^ (crc >> 8);
    return ~crc;
}

static bool names_valid(easr_span table) {
    easr_span rest = table;
    const uint32_t *count = easr_span_take(&rest, 1, sizeof *count);
    const uint32_t *offsets = count ? easr_span_take(&rest, *count, sizeof *offsets) : NULL;
    if (!offsets || table.bytes[table.size - 1]) return false;
    for (uint32_t id = 0; id < *count; id++)
        if (offsets[id] >= table.size) return false;
    return true;
}

static bool has_slot(const easr_tag *tag) {
    const uint32_t without =
        1 << EASR_TAG_ADD | 1 << EASR_TAG_MULTIPLY | 1 << EASR_TAG_CHARACTER | 1 << EASR_TAG_NEXT | 1 << EASR_TAG_END;
    return tag->slot != EASR_HELD && !(without >> tag->operation & 1);
}

static bool tags_valid(const easr_bundle *bundle) {
    easr_span section = easr_bundle_section(bundle, EASR_SECTION_TAGS);
    uint32_t n_slots = easr_bundle_count(bundle, EASR_NAMES_SLOT),
             n_values = easr_bundle_count(bundle, EASR_NAMES_VALUE);
    for (const easr_tag *tag; (tag = easr_span_take(&section, 1, sizeof *tag));) {
        bool has_value = tag->operation == EASR_TAG_VALUE || tag->operation == EASR_TAG_DEFAULT;
        if (tag->operation >= EASR_TAG_OPERATIONS || (has_slot(tag) && tag->slot >= n_slots)) return false;
        if (tag->operation == EASR_TAG_CHARACTER && !easr_within(tag->operand, '0', 'Z')) return false;
        if (has_value && (uint32_t)tag->operand >= n_values) return false;
    }
    return true;
}

static bool judge_valid(const easr_judge *judge) {
    for (int i = 0; i < EASR_MEASURES; i++)
        if (!easr_within(judge->caps[i], 0, 1 << 20)) return false;
    for (int i = 0; i <= EASR_CURVE_STEPS; i++)
        if (!easr_within(judge->curve_q15[i], 0, 32768)) return false;
    return true;
}

static bool settings_valid(const easr_settings *settings) {
    const easr_waits *waits = &settings->waits;
    const int32_t steps[] = {waits->closed,     waits->brief,     waits->open,
                             waits->incomplete, waits->no_speech, waits->longest};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (!easr_within(steps[i], 1, EASR_LONGEST_WAIT)) return false;
    uint32_t past = settings->past_steps;
    return past >= EASR_BATCH && past <= 512 && !(past & (past - 1)) && settings->sensitivity <= EASR_ONE &&
           easr_search_options_valid(&settings->wake_search) && easr_search_options_valid(&settings->command_search) &&
           judge_valid(&settings->wake_judge) && judge_valid(&settings->command_judge);
}

static bool pauses_valid(easr_span section, uint32_t n_intents) {
    if (section.size && section.size != UINT64_C(2) * n_intents) return false;
    for (const uint16_t *steps; (steps = easr_span_take(&section, 1, sizeof *steps));)
        if (!easr_within(*steps, 1, EASR_LONGEST_WAIT)) return false;
    return true;
}

static bool look_settings_valid(easr_span section) {
    const easr_look_settings *look = (const easr_look_settings *)section.bytes;
    return !section.size || (section.size == sizeof *look && easr_within(look->share_q8, 0, 256) &&
                             judge_valid(&look->wake.judge) && judge_valid(&look->command.judge));
}

static bool graph_valid(const easr_bundle *bundle, easr_section section, uint32_t n_intents, uint32_t n_costs) {
    easr_span graph = easr_bundle_section(bundle, section);
    easr_label_counts counts = {n_costs, easr_bundle_count(bundle, EASR_NAMES_WORD),
                                (uint32_t)(easr_bundle_section(bundle, EASR_SECTION_TAGS).size / sizeof(easr_tag)),
                                n_intents};
    if (!counts.intents) return !graph.size;
    return counts.intents <= EASR_MAX_INTENTS && easr_graph_valid(graph.bytes, graph.size, &counts);
}

static bool model_valid(const easr_bundle *bundle, const easr_cost_header *costs) {
    easr_span mfcc = easr_bundle_section(bundle, EASR_SECTION_MFCC);
    easr_span features = easr_bundle_section(bundle, EASR_SECTION_FEATURES);
    const easr_mfcc_tables *mfcc_tables = easr_span_take(&mfcc, 1, sizeof *mfcc_tables);
    const easr_feature_tables *feature_tables = easr_span_take(&features, 1, sizeof *feature_tables);
    return mfcc_tables && easr_mfcc_tables_valid(mfcc_tables) && mfcc_tables->hop == EASR_HOP && feature_tables &&
           easr_feature_tables_valid(feature_tables) &&
           easr_network_valid(easr_bundle_section(bundle, EASR_SECTION_GATE), EASR_FEATURES, EASR_TILE_ROWS) &&
           easr_network_valid(easr_bundle_section(bundle, EASR_SECTION_NETWORK), EASR_FEATURES, costs->n_units);
}

static bool contents_valid(const easr_bundle *bundle) {
    const easr_bundle_header *header = (const easr_bundle_header *)bundle->bytes;
    for (int i = 0; i < (header->file.version == 1 ? EASR_SECTION_PAUSES : EASR_SECTIONS); i++) {
        uint32_t offset = header->sections[i].offset, size = header->file.size;
        if (offset % EASR_ALIGNMENT || offset > size || header->sections[i].size > size - offset) return false;
        if (easr_within(i, EASR_SECTION_NAMES, EASR_SECTION_PAUSES - 1) &&
            !names_valid(easr_bundle_section(bundle, (easr_section)i)))
            return false;
    }
    const easr_cost_header *costs = easr_costs_check(easr_bundle_section(bundle, EASR_SECTION_COSTS));
    uint32_t n_phrases = easr_bundle_count(bundle, EASR_NAMES_PHRASE),
             n_intents = easr_bundle_count(bundle, EASR_NAMES_INTENT);
    uint64_t mask_bytes = UINT64_C(4) * easr_bundle_mask_words(bundle) * easr_bundle_count(bundle, EASR_NAMES_CONTEXT);
    return costs && model_valid(bundle, costs) && tags_valid(bundle) &&
           header->sections[EASR_SECTION_SETTINGS].size == sizeof(easr_settings) &&
           settings_valid(easr_bundle_settings(bundle)) &&
           pauses_valid(easr_bundle_section(bundle, EASR_SECTION_PAUSES), n_intents) &&
           look_settings_valid(easr_bundle_section(bundle, EASR_SECTION_SECOND_LOOK)) &&
           header->sections[EASR_SECTION_WORD_PHONES].size == easr_bundle_count(bundle, EASR_NAMES_WORD) &&
           header->sections[EASR_SECTION_CONTEXTS].size == mask_bytes && (n_phrases || n_intents) &&
           header->sections[EASR_SECTION_SENSITIVITIES].size == 2 * ((uint64_t)n_phrases + n_intents) &&
           easr_decoys_valid(easr_bundle_section(bundle, EASR_SECTION_DECOYS),
                             easr_bundle_section(bundle, EASR_SECTION_TRIPHONES),
                             easr_bundle_count(bundle, EASR_NAMES_WORD), easr_costs_count(costs)) &&
           graph_valid(bundle, EASR_SECTION_WAKE_GRAPH, n_phrases, easr_costs_count(costs)) &&
           graph_valid(bundle, EASR_SECTION_COMMAND_GRAPH, n_intents, easr_costs_count(costs)) &&
           graph_valid(bundle, EASR_SECTION_ANSWER_GRAPH, n_intents ? 2 : 0, easr_costs_count(costs));
}

easr_status easr_file_check(const void *bytes, size_t n_bytes, const char magic[8], uint32_t newest,
                            size_t fewest_bytes) {
    const size_t checked_from = offsetof(easr_file_header, size);
    if (!bytes) return EASR_ERR_ARGUMENT;
    if ((uintptr_t)bytes % EASR_ALIGNMENT) return EASR_ERR_MEMORY;
    const easr_file_header *header = bytes;
    if (n_bytes < sizeof header->magic) return EASR_ERR_NOT_A_BUNDLE;
    for (size_t i = 0; i < sizeof header->magic; i++)
        if (header->magic[i] != magic[i]) return EASR_ERR_NOT_A_BUNDLE;
    if (n_bytes < fewest_bytes) return EASR_ERR_CORRUPT;
    if (!header->version || header->version > newest) return EASR_ERR_VERSION;
    bool whole = header->size >= fewest_bytes && header->size <= n_bytes &&
                 header->checksum == crc32((const uint8_t *)bytes + checked_from, header->size - checked_from);
    return whole ? EASR_OK : EASR_ERR_CORRUPT;
}

easr_status easr_bundle_open(easr_bundle *bundle, const void *bytes, size_t n_bytes) {
    if (!bundle) return EASR_ERR_ARGUMENT;
    easr_bundle opened = {bytes};
    easr_status status =
        easr_file_check(bytes, n_bytes, "\211EASR\r\n\032", EASR_FORMAT_VERSION, sizeof(easr_bundle_header));
    if (status) return status;
    if (!contents_valid(&opened)) return EASR_ERR_CORRUPT;
    *bundle = opened;
    return EASR_OK;
}
