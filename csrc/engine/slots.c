#include "slots.h"

#define MINUTES_A_DAY (24 * 60)

/* The place of the slot with the same name in the same item, or `count`. */
static uint32_t place_of(const easr_slot *slots, uint32_t count, const easr_slot *like) {
    uint32_t at = 0;
    while (at < count &&
           (slots[at].slot != like->slot || slots[at].in_repeat != like->in_repeat || slots[at].item != like->item))
        at++;
    return at;
}

static uint8_t last_item(const easr_slot *repeat) { return (uint8_t)((int32_t)repeat->thousandths / 1000 - 1); }

/* Returns where the slot lies, or NULL if there is no room. */
static easr_slot *put(easr_folder *folder, easr_slot slot, bool replace) {
    easr_meaning *meaning = folder->meaning;
    if (slot.slot == EASR_HELD) return folder->held = slot, &folder->held;
    slot.in_repeat = folder->repeat ? folder->repeat->repeat : 0;
    slot.item = folder->repeat ? last_item(folder->repeat) : 0;
    easr_slot *slots = folder->repeat ? meaning->item_slots : meaning->slots;
    uint32_t *count = folder->repeat ? &meaning->n_item_slots : &meaning->n_slots, at = place_of(slots, *count, &slot);
    if (at == (folder->repeat ? EASR_MAX_ITEM_SLOTS : EASR_MAX_SLOTS)) return NULL;
    if (replace || at == *count) slots[at] = slot;
    *count += at == *count;
    return &slots[at];
}

/* Gives it the words since the slot before. */
static bool put_spoken(easr_folder *folder, easr_slot slot) {
    slot.first_word = (uint8_t)folder->first_word;
    slot.n_words = (uint8_t)(folder->n_words - folder->first_word);
    folder->first_word = folder->n_words;
    folder->under_way = false;
    folder->total = folder->group = 0;
    return put(folder, slot, true);
}

/* The words before a number or a code are not its own. Its first tag follows its first word. */
static void begin(easr_folder *folder) {
    if (!folder->under_way && folder->n_words > folder->first_word) folder->first_word = folder->n_words - 1;
    folder->under_way = true;
}

static bool add_character(easr_folder *folder, char character) {
    if (folder->code_end == EASR_CODE_BYTES) return false;
    folder->meaning->codes[folder->code_end++] = character;
    return true;
}

static bool begin_repeat(easr_folder *folder, easr_slot slot) {
    if (slot.slot == EASR_HELD || folder->n_repeats == UINT8_MAX) return false;
    slot.value = EASR_VALUE_REPEAT;
    slot.thousandths = 1000;
    slot.repeat = ++folder->n_repeats;
    slot.first_word = (uint8_t)(folder->first_word = folder->n_words);
    return (folder->repeat = put(folder, slot, true));
}

static easr_slot *repeat_among(easr_slot *slots, uint32_t count, uint8_t id) {
    for (uint32_t at = 0; id && at < count; at++)
        if (slots[at].repeat == id) return &slots[at];
    return NULL;
}

static void end_repeat(easr_folder *folder) {
    easr_meaning *meaning = folder->meaning;
    uint8_t outer = folder->repeat->in_repeat;
    folder->repeat->n_words = (uint8_t)(folder->n_words - folder->repeat->first_word);
    folder->first_word = folder->n_words;
    folder->repeat = repeat_among(meaning->slots, meaning->n_slots, outer);
    if (!folder->repeat) folder->repeat = repeat_among(meaning->item_slots, meaning->n_item_slots, outer);
}

bool easr_fold(easr_folder *folder, const easr_tag *tag) {
    uint64_t operand = (uint64_t)(int64_t)tag->operand, number = folder->total + folder->group;
    easr_slot slot = {.slot = tag->slot, .value = (uint32_t)tag->operand};
    switch (tag->operation) {
    case EASR_TAG_DEFAULT:
        return put(folder, slot, false);
    case EASR_TAG_ADD:
        begin(folder);
        folder->group += operand;
        return true;
    case EASR_TAG_MULTIPLY:
        folder->total += folder->group * operand;
        folder->group = 0;
        return true;
    case EASR_TAG_CHARACTER:
        begin(folder);
        for (; folder->group >= 1000; folder->group -= 1000) /* "Double" has added 1, and "triple" 2. */
            if (!add_character(folder, (char)tag->operand)) return false;
        return add_character(folder, (char)tag->operand);
    case EASR_TAG_NAME:
        folder->held.slot = tag->slot;
        return folder->held.n_words && put(folder, folder->held, true);
    case EASR_TAG_REPEAT:
        return begin_repeat(folder, slot);
    case EASR_TAG_NEXT:
        if (!folder->repeat || last_item(folder->repeat) == UINT8_MAX) return false;
        folder->repeat->thousandths += 1000;
        return true;
    case EASR_TAG_END:
        if (!folder->repeat) return false;
        end_repeat(folder);
        return true;
    case EASR_TAG_NUMBER:
        begin(folder);
        slot.value = EASR_VALUE_NUMBER;
        slot.thousandths = (int64_t)(number * operand) / 1000;
        slot.multiplier = tag->operand;
        break;
    case EASR_TAG_DURATION:
        slot.value = EASR_VALUE_NUMBER;
        slot.thousandths = (int64_t)number;
        break;
    case EASR_TAG_SPAN:
        slot.value = EASR_VALUE_SPAN;
        slot.word = folder->n_words ? folder->n_words - 1 : 0;
        break;
    case EASR_TAG_CODE:
        if (!add_character(folder, 0)) return false;
        slot.value = EASR_VALUE_CODE;
        slot.secret = tag->operand;
        slot.code = folder->code;
        folder->code = folder->code_end;
        break;
    case EASR_TAG_TIME: /* "Twelve at night" comes to a whole day. */
        slot.value = EASR_VALUE_TIME;
        slot.thousandths = (uint32_t)number / 1000 % MINUTES_A_DAY * 1000;
        break;
    case EASR_TAG_DATE:
        slot.value = EASR_VALUE_DATE;
        slot.thousandths = (int32_t)number;
        break;
    default:
        break;
    }
    return put_spoken(folder, slot);
}

static bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static bool has_value(const easr_meaning *own, const easr_slot *slot, const easr_meaning *other) {
    const easr_slot *slots = slot->in_repeat ? other->item_slots : other->slots;
    uint32_t count = slot->in_repeat ? other->n_item_slots : other->n_slots, at = place_of(slots, count, slot);
    return at < count && slots[at].value == slot->value && slots[at].thousandths == slot->thousandths &&
           (slot->value != EASR_VALUE_CODE || same_text(own->codes + slot->code, other->codes + slots[at].code));
}

bool easr_slot_is_in(const easr_meaning *own, const easr_slot *slot, const easr_meaning *other) {
    for (const easr_slot *inner = own->item_slots; slot->repeat && inner < own->item_slots + own->n_item_slots; inner++)
        if (inner->in_repeat >= slot->repeat && !has_value(own, inner, other)) return false;
    return has_value(own, slot, other) && (!slot->repeat || own->n_item_slots == other->n_item_slots);
}

bool easr_same_meaning(const easr_meaning *a, const easr_meaning *b) {
    for (uint32_t i = 0; i < a->n_slots; i++)
        if (!easr_slot_is_in(a, &a->slots[i], b)) return false;
    return a->intent == b->intent && a->n_slots == b->n_slots;
}
