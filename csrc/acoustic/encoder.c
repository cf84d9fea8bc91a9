#include "encoder.h"

#include "network.h"

#define GROUP EASR_ENCODER_GROUP
#define HEAD EASR_HEAD_WIDTH
#define FRAME_COLUMNS 128 /* Three frames of bands, and padding. */
#define INPUT_STEP_Q8 24
#define CACHED_ROWS 64 /* Their weights stay in the first cache for all the steps of a group. */
#define CACHE_LINE 64
#define MOST_WINDOW 256
#define MOST_BIAS (1 << 23)
#define MOST_KEY 8000     /* Its scale must stay below 2^31. */
#define VALUE_STEP_BITS 6 /* The export scales the values to suit. */
_Static_assert(MOST_WINDOW * 255 * EASR_MAX_WEIGHT < 1 << 22, "a head's answer times a reciprocal must fit");

static size_t block_bytes(const easr_linear *linear) { return linear->rows * (linear->columns + sizeof(int32_t)); }

static easr_matrix block_of(const easr_linear *linear, uint32_t block) {
    const uint8_t *weights = linear->blocks + block * block_bytes(linear);
    return (easr_matrix){linear->rows, linear->columns, (const int8_t *)weights,
                         (const int32_t *)(weights + linear->rows * linear->columns)};
}

static bool read_linear(easr_span *bytes, easr_linear *linear, uint32_t rows, uint32_t columns, uint32_t n_blocks) {
    *linear = (easr_linear){.rows = rows, .columns = columns, .n_blocks = n_blocks};
    return (linear->biases = easr_span_take(bytes, rows, sizeof(int32_t))) &&
           (linear->scales = easr_span_take(bytes, rows, sizeof(int32_t))) &&
           (linear->blocks = easr_span_take(bytes, n_blocks, block_bytes(linear)));
}

static bool multiple_up_to(uint32_t value, uint32_t unit, uint32_t most) {
    return value && value % unit == 0 && value <= most;
}

bool easr_encoder_view(easr_encoder *encoder, easr_span bytes) {
    const easr_encoder_header *header = encoder->header = easr_span_take(&bytes, 1, sizeof *header);
    if (!header || !multiple_up_to(header->width, HEAD, EASR_MAX_ENCODER_WIDTH) ||
        !easr_within((int32_t)header->hidden_blocks, 3, EASR_MAX_ENCODER_BLOCKS) ||
        !multiple_up_to(header->n_layers, 1, EASR_MAX_ENCODER_LAYERS) ||
        !multiple_up_to(header->window, 4 * GROUP, MOST_WINDOW) ||
        !multiple_up_to(header->n_units, EASR_TILE_ROWS, EASR_MAX_ROWS))
        return false;
    uint32_t width = header->width, n_blocks = header->hidden_blocks;
    bool whole = (encoder->places = easr_span_take(&bytes, header->window * width, sizeof(int16_t))) &&
                 read_linear(&bytes, &encoder->frames, width, FRAME_COLUMNS, 1) &&
                 read_linear(&bytes, &encoder->steps, width, width, EASR_FRAMES_PER_STEP);
    for (easr_encoder_layer *layer = encoder->layers; whole && layer < encoder->layers + header->n_layers; layer++)
        whole = read_linear(&bytes, &layer->questions, 3 * width, width, 1) &&
                read_linear(&bytes, &layer->answers, width, width, 1) &&
                read_linear(&bytes, &layer->up, n_blocks * width, width, 1) &&
                read_linear(&bytes, &layer->down, width, width, n_blocks);
    return whole && read_linear(&bytes, &encoder->last, header->n_units, width, 1);
}

static bool linear_valid(const easr_linear *linear) {
    for (uint32_t row = 0; row < linear->rows; row++)
        if (linear->scales[row] < 0 || !easr_within(linear->biases[row], -MOST_BIAS, MOST_BIAS)) return false;
    for (uint32_t block = 0; block < linear->n_blocks; block++) {
        easr_matrix matrix = block_of(linear, block);
        if (!easr_matrix_valid(&matrix)) return false;
    }
    return true;
}

bool easr_encoder_valid(const easr_encoder *encoder) {
    for (const easr_encoder_layer *at = encoder->layers; at < encoder->layers + encoder->header->n_layers; at++)
        if (!linear_valid(&at->questions) || !linear_valid(&at->answers) || !linear_valid(&at->up) ||
            !linear_valid(&at->down))
            return false;
    return linear_valid(&encoder->frames) && linear_valid(&encoder->steps) && linear_valid(&encoder->last);
}

static int32_t *take_integers(easr_arena *arena, size_t count) {
    return easr_arena_take(arena, count * sizeof(int32_t));
}

void easr_encoder_layout(easr_encoder *encoder, easr_arena *arena, const easr_kernels *kernels) {
    const easr_encoder_header *header = encoder->header;
    size_t width = header->width, window = header->window, hidden = header->hidden_blocks * width;
    encoder->kernels = kernels;
    encoder->inputs = easr_arena_take(arena, (EASR_FRAMES_PER_STEP * window + 3) * EASR_BANDS);
    encoder->running = take_integers(arena, window * width);
    encoder->wide = take_integers(arena, GROUP * hidden);
    encoder->sums = take_integers(arena, EASR_BATCH * (hidden + window + header->n_units));
    encoder->blocks.bytes = easr_arena_take(arena, GROUP * (hidden + FRAME_COLUMNS));
    encoder->blocks.peaks = take_integers(arena, GROUP * header->hidden_blocks);
    encoder->queries.bytes = easr_arena_take(arena, window * width);
    encoder->queries.peaks = take_integers(arena, window * width / HEAD);
    for (size_t i = 0; i < 2 * width / HEAD; i++) {
        easr_head_memory *head = &encoder->heads[i % 2][i / 2];
        head->keys = easr_arena_take(arena, window * HEAD);
        head->values = easr_arena_take(arena, window * HEAD);
        head->key_sums = take_integers(arena, window);
        head->key_scales = take_integers(arena, window);
        head->value_sums = take_integers(arena, HEAD);
    }
}

void easr_encoder_begin(easr_encoder *encoder, const int16_t *ring_q8, uint32_t mask, uint32_t first,
                        uint32_t n_steps) {
    const uint32_t each = EASR_FRAMES_PER_STEP * EASR_BANDS;
    int32_t peak = INT16_MIN;
    for (uint32_t step = 0; step < n_steps; step++)
        for (uint32_t i = 0; i < each; i++) peak = easr_max(peak, ring_q8[((first + step) & mask) * each + i]);
    int8_t *input = encoder->inputs + EASR_BANDS;
    for (uint32_t step = 0; step < n_steps; step++) {
        const int16_t *bands_q8 = ring_q8 + ((first + step) & mask) * each;
        for (uint32_t i = 0; i < each; i++)
            *input++ = (int8_t)(127 - easr_min((peak - bands_q8[i] + INPUT_STEP_Q8 / 2) / INPUT_STEP_Q8, 255));
    }
    memcpy(encoder->inputs, encoder->inputs + EASR_BANDS, EASR_BANDS);
    memcpy(input, input - EASR_BANDS, EASR_BANDS);
    encoder->n_steps = n_steps;
    encoder->pass = encoder->at = 0;
}

static void fetch_ahead(const int8_t *bytes, size_t count) {
#if defined(__GNUC__)
    for (size_t at = 0; at < count; at += CACHE_LINE) __builtin_prefetch(bytes + at, 0, 2);
#else
    (void)bytes, (void)count;
#endif
}

/* Adds the matrix's rows, for `count` steps, to totals that lie end to end. */
static void add_rows(easr_encoder *encoder, const easr_linear *linear, easr_blocks inputs, uint32_t count,
                     int32_t *totals) {
    uint32_t rows = linear->rows;
    for (uint32_t block = 0; block < linear->n_blocks; block++) {
        easr_matrix whole = block_of(linear, block);
        for (uint32_t row = 0; row < rows; row += CACHED_ROWS) {
            easr_matrix part = {(uint32_t)easr_min(CACHED_ROWS, (int32_t)(rows - row)), whole.columns,
                                whole.weights + row * whole.columns, whole.row_sums + row};
            /* The weights are too many for any cache but the last. Each step asks for its share of the next rows. */
            size_t share = (size_t)easr_min(CACHED_ROWS, (int32_t)(rows - row - part.rows)) * part.columns / GROUP;
            for (uint32_t step = 0, at = block * GROUP; step < count; step++, at++) {
                fetch_ahead(part.weights + part.rows * part.columns + step * share, share);
                if (step % EASR_BATCH == 0)
                    encoder->kernels->multiply(&part, inputs.bytes + at * part.columns, encoder->sums);
                encoder->kernels->accumulate(encoder->sums + step % EASR_BATCH * part.rows, linear->scales + row,
                                             inputs.peaks[at], totals + step * rows + row, part.rows);
            }
        }
    }
}

static void add_product(easr_encoder *encoder, const easr_linear *linear, easr_blocks inputs, uint32_t count,
                        int32_t *restrict totals) {
    for (size_t step = 0, rows = linear->rows; step < count; step++)
        for (size_t row = 0; row < rows; row++) totals[step * rows + row] += linear->biases[row];
    add_rows(encoder, linear, inputs, count, totals);
}

static int32_t *product(easr_encoder *encoder, const easr_linear *linear, easr_blocks inputs, uint32_t count,
                        int32_t *totals) {
    for (uint32_t step = 0; step < count; step++)
        memcpy(totals + step * linear->rows, linear->biases, linear->rows * sizeof *totals);
    add_rows(encoder, linear, inputs, count, totals);
    return totals;
}

static void to_block(easr_encoder *encoder, const int32_t *values, uint32_t block, uint32_t step) {
    uint32_t width = encoder->header->width, at = block * GROUP + step;
    encoder->blocks.peaks[at] = encoder->kernels->quantise(values, width, 127, encoder->blocks.bytes + at * width);
}

static uint32_t square_root(uint32_t value) {
    uint32_t root = 0;
    for (uint32_t bit = 1u << 15; bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= value) root |= bit;
    return root;
}

int32_t easr_encoder_output(const easr_encoder *encoder, uint32_t step, int8_t *bytes) {
    uint32_t width = encoder->header->width;
    encoder->kernels->quantise(encoder->running + step * width, width, 127, bytes);
    int32_t energy = 0;
    for (uint32_t i = 0; i < width; i++) energy += bytes[i] * bytes[i];
    uint32_t rms_q8 = square_root(((uint32_t)energy << 8) / width << 8);
    return (127 << 18) / easr_max((int32_t)rms_q8, 256);
}

static easr_blocks normalised(easr_encoder *encoder, uint32_t count) {
    for (uint32_t step = 0; step < count; step++)
        encoder->blocks.peaks[step] =
            easr_encoder_output(encoder, encoder->at + step, encoder->blocks.bytes + step * encoder->header->width);
    return encoder->blocks;
}

/* Takes the mean off, and turns each 64 values by an orthonormal Hadamard matrix. */
static void turn(int32_t *values, uint32_t count) {
    int32_t total = 0;
    for (uint32_t i = 0; i < count; i++) total += values[i] = easr_min(values[i], EASR_MAX_PEAK);
    for (uint32_t i = 0; i < count; i++) values[i] -= total / (int32_t)count;
    /* Each round takes sums and differences of neighbours to the two halves, so six give the usual order. */
    for (int32_t *block = values, turned[64]; block < values + count; block += 64) {
        for (int round = 0; round < 6; round++) {
            for (size_t i = 0; i < 32; i++) {
                turned[i] = block[2 * i] + block[2 * i + 1];
                turned[32 + i] = block[2 * i] - block[2 * i + 1];
            }
            memcpy(block, turned, sizeof turned);
        }
    }
    for (uint32_t i = 0; i < count; i++) values[i] = (values[i] + 4) >> 3;
}

static void embed(easr_encoder *encoder, uint32_t count, int32_t *running) {
    uint32_t width = encoder->header->width;
    int32_t peaks[GROUP];
    easr_blocks frames = {encoder->blocks.bytes + EASR_FRAMES_PER_STEP * GROUP * width, peaks};
    for (uint32_t frame = 0; frame < EASR_FRAMES_PER_STEP; frame++) {
        for (uint32_t step = 0; step < count; step++) {
            size_t before = (encoder->at + step) * EASR_FRAMES_PER_STEP + frame;
            memcpy(frames.bytes + step * FRAME_COLUMNS, encoder->inputs + before * EASR_BANDS, FRAME_COLUMNS);
            peaks[step] = 127 * 1024 / 128;
        }
        encoder->kernels->gelu(product(encoder, &encoder->frames, frames, count, encoder->wide), count * width);
        for (uint32_t step = 0; step < count; step++) to_block(encoder, encoder->wide + step * width, frame, step);
    }
    encoder->kernels->gelu(product(encoder, &encoder->steps, encoder->blocks, count, running), count * width);
    for (uint32_t i = 0; i < count * width; i++) running[i] += encoder->places[encoder->at * width + i];
    for (uint32_t step = 0; step < count; step++) turn(running + step * width, width);
}

static uint32_t whole_tiles(const easr_encoder *encoder) {
    return (encoder->n_steps + EASR_TILE_ROWS - 1) / EASR_TILE_ROWS * EASR_TILE_ROWS;
}

static size_t in_tiles(uint32_t row, uint32_t column, uint32_t columns) {
    return row / EASR_TILE_ROWS * EASR_TILE_ROWS * columns + column / 4 * 64 + row % EASR_TILE_ROWS * 4 + column % 4;
}

/* A step's key is a row of one matrix, and its value a column of another. */
static void remember(const easr_encoder *encoder, easr_head_memory *head, uint32_t step, const int32_t *key,
                     const int32_t *value) {
    int8_t bytes[HEAD];
    int32_t peak = encoder->kernels->quantise(key, HEAD, EASR_MAX_WEIGHT, bytes), sum = 0;
    int8_t *row = head->keys + in_tiles(step, 0, HEAD);
    for (uint32_t i = 0; i < HEAD; i += 4) memcpy(row + in_tiles(0, i, HEAD), bytes + i, 4);
    for (uint32_t i = 0; i < HEAD; i++) sum += bytes[i];
    head->key_sums[step] = sum;
    head->key_scales[step] = easr_min(peak, MOST_KEY) * (INT32_MAX / (127 * EASR_MAX_WEIGHT));
    int32_t *restrict value_sums = head->value_sums;
    for (size_t i = 0; i < HEAD; i++)
        bytes[i] =
            (int8_t)easr_clamp(((value[i] >> (VALUE_STEP_BITS - 1)) + 1) >> 1, -EASR_MAX_WEIGHT, EASR_MAX_WEIGHT);
    for (size_t i = 0; i < HEAD; i++) value_sums[i] += bytes[i];
    for (uint32_t tile = 0; tile < HEAD; tile += EASR_TILE_ROWS) {
        int8_t *column = head->values + in_tiles(tile, step, whole_tiles(encoder));
        for (size_t i = 0; i < EASR_TILE_ROWS; i++) column[4 * i] = bytes[tile + i];
    }
}

static void ask(easr_encoder *encoder, uint32_t count) {
    uint32_t width = encoder->header->width, window = encoder->header->window;
    product(encoder, &encoder->layers[encoder->pass].questions, normalised(encoder, count), count, encoder->wide);
    for (uint32_t n = 0; n < width / HEAD; n++) {
        easr_head_memory *head = &encoder->heads[encoder->pass % 2][n];
        if (!encoder->at) {
            memset(head->values, 0, whole_tiles(encoder) * HEAD);
            memset(head->value_sums, 0, HEAD * sizeof(int32_t));
        }
        const int32_t *query = encoder->wide + n * HEAD;
        for (uint32_t step = encoder->at; step < encoder->at + count; step++, query += 3 * width) {
            uint32_t at = n * window + step;
            encoder->queries.peaks[at] =
                encoder->kernels->quantise(query, HEAD, 127, encoder->queries.bytes + at * HEAD);
            remember(encoder, head, step, query + width, query + 2 * width);
        }
    }
}

/* One head's answers for a batch of steps. */
static void attend(easr_encoder *encoder, uint32_t n, uint32_t first, int32_t *answers) {
    const easr_kernels *kernels = encoder->kernels;
    const easr_head_memory *head = &encoder->heads[(encoder->pass - 1) % 2][n];
    uint32_t padded = whole_tiles(encoder), at = n * encoder->header->window + first;
    int32_t *sums = encoder->sums, log2s_q10[MOST_WINDOW], totals[EASR_BATCH];
    _Alignas(EASR_ALIGNMENT) int8_t shares[EASR_BATCH * MOST_WINDOW] = {0};
    kernels->multiply(&(easr_matrix){padded, HEAD, head->keys, head->key_sums}, encoder->queries.bytes + at * HEAD,
                      sums);
    for (uint32_t i = 0; i < EASR_BATCH; i++) {
        memset(log2s_q10, 0, padded * sizeof *log2s_q10);
        kernels->accumulate(sums + i * padded, head->key_scales, encoder->queries.peaks[at + i], log2s_q10, padded);
        totals[i] = kernels->shares(log2s_q10, encoder->n_steps, shares + i * padded);
    }
    kernels->multiply(&(easr_matrix){HEAD, padded, head->values, head->value_sums}, shares, sums);
    for (uint32_t i = 0; i < EASR_BATCH; i++, sums += HEAD, answers += encoder->header->width) {
        int32_t reciprocal_q24 = (1 << 24) / totals[i]; /* No sum is more than EASR_MAX_WEIGHT times the total. */
        for (uint32_t k = 0; k < HEAD; k++)
            answers[k] = (sums[k] + 128 * head->value_sums[k]) * reciprocal_q24 >> (24 - VALUE_STEP_BITS);
    }
}

static void run_layer(easr_encoder *encoder, const easr_encoder_layer *layer, uint32_t count, int32_t *running) {
    uint32_t width = encoder->header->width, n_blocks = layer->down.n_blocks;
    for (uint32_t n = 0; n < width / HEAD; n++)
        for (uint32_t step = 0; step < count; step += EASR_BATCH)
            attend(encoder, n, encoder->at + step, encoder->wide + step * width + n * HEAD);
    for (uint32_t step = 0; step < count; step++) to_block(encoder, encoder->wide + step * width, 0, step);
    add_product(encoder, &layer->answers, encoder->blocks, count, running);
    product(encoder, &layer->up, normalised(encoder, count), count, encoder->wide);
    encoder->kernels->gelu(encoder->wide, count * layer->up.rows);
    for (uint32_t i = 0; i < count * n_blocks; i++)
        to_block(encoder, encoder->wide + i * width, i % n_blocks, i / n_blocks);
    add_product(encoder, &layer->down, encoder->blocks, count, running);
}

/* A layer needs the keys of the whole window, so each pass finishes one layer and begins the next. */
bool easr_encoder_work(easr_encoder *encoder) {
    uint32_t n_layers = encoder->header->n_layers;
    if (encoder->pass > n_layers) return false;
    uint32_t count = (uint32_t)easr_min(GROUP, (int32_t)(encoder->n_steps - encoder->at));
    int32_t *running = encoder->running + encoder->at * encoder->header->width;
    if (encoder->pass)
        run_layer(encoder, &encoder->layers[encoder->pass - 1], count, running);
    else
        embed(encoder, count, running);
    if (encoder->pass < n_layers) ask(encoder, count);
    if ((encoder->at += count) == encoder->n_steps) {
        encoder->at = 0;
        encoder->pass++;
    }
    return true;
}

void easr_encoder_last(easr_encoder *encoder, easr_blocks outputs, int32_t *scores_q10) {
    product(encoder, &encoder->last, outputs, EASR_BATCH, scores_q10);
}
