#include "network.h"

#define MAX_TAPS 8
#define MAX_GAP 16

static bool read_layer(easr_span *section, uint32_t inputs, easr_layer *layer) {
    const easr_layer_header *header = layer->header = easr_span_take(section, 1, sizeof *header);
    if (!header || !header->rows || header->rows > EASR_MAX_ROWS || header->rows % EASR_TILE_ROWS || !header->taps ||
        header->taps > MAX_TAPS || !header->gap || header->gap > MAX_GAP || header->taps * inputs > EASR_MAX_COLUMNS)
        return false;
    layer->matrix.rows = header->rows;
    layer->matrix.columns = header->taps * inputs;
    layer->matrix.weights = easr_span_take(section, header->rows, layer->matrix.columns);
    layer->biases = easr_span_take(section, header->rows, sizeof(int32_t));
    layer->scales = easr_span_take(section, header->rows, sizeof(int32_t));
    layer->matrix.row_sums = easr_span_take(section, header->rows, sizeof(int32_t));
    return layer->matrix.weights && layer->matrix.row_sums;
}

static bool tile_valid(const int8_t *weights, uint32_t columns, const int32_t *row_sums) {
    int32_t sums[4 * EASR_TILE_ROWS] = {0};
    int too_large = 0;
    for (uint32_t column = 0; column < columns; column += 4, weights += 4 * EASR_TILE_ROWS) {
        for (int i = 0; i < 4 * EASR_TILE_ROWS; i++) {
            sums[i] += weights[i];
            too_large |= (uint8_t)(weights[i] + EASR_MAX_WEIGHT) > 2 * EASR_MAX_WEIGHT;
        }
    }
    for (int row = 0; row < EASR_TILE_ROWS; row++)
        if (sums[4 * row] + sums[4 * row + 1] + sums[4 * row + 2] + sums[4 * row + 3] != row_sums[row]) return false;
    return !too_large;
}

bool easr_matrix_valid(const easr_matrix *matrix) {
    for (uint32_t row = 0; row < matrix->rows; row += EASR_TILE_ROWS)
        if (!tile_valid(matrix->weights + row * matrix->columns, matrix->columns, matrix->row_sums + row)) return false;
    return true;
}

static bool layer_valid(const easr_layer *layer) {
    const easr_matrix *matrix = &layer->matrix;
    if (!easr_matrix_valid(matrix)) return false;
    /* A scale below 2^30 keeps a row below 2^30, which leaves room for the skip and the offset. */
    for (uint32_t row = 0; row < matrix->rows; row++)
        if (!easr_within(layer->scales[row], 0, (1 << 30) - 1)) return false;
    return easr_within(layer->header->floor, -(1 << 23), 0) && easr_within(layer->header->skip_q10, 0, 1 << 16) &&
           easr_within(layer->header->offset_q10, -(1 << 24), 1 << 24);
}

bool easr_network_valid(easr_span section, uint32_t inputs, uint32_t outputs) {
    const easr_network_header *header = easr_span_take(&section, 1, sizeof *header);
    if (!header || header->inputs != inputs || header->n_layers > EASR_MAX_LAYERS ||
        header->look_ahead > EASR_MAX_LOOK_AHEAD)
        return false;
    uint32_t rows_two_back = 0;
    for (uint32_t i = 0; i < header->n_layers; i++) {
        easr_layer layer;
        if (!read_layer(&section, inputs, &layer) || !layer_valid(&layer)) return false;
        if (layer.header->skip_q10 && layer.matrix.rows != rows_two_back) return false;
        rows_two_back = i ? inputs : 0;
        inputs = layer.matrix.rows;
    }
    return header->n_layers && inputs == outputs;
}

static size_t width(const easr_layer *layer) { return layer->matrix.columns / layer->header->taps; }
static size_t past_bytes(const easr_layer *layer) {
    return (layer->header->taps - 1) * layer->header->gap * width(layer);
}

void easr_network_layout(easr_network *network, easr_arena *arena, easr_span section, const easr_kernels *kernels) {
    const easr_network_header *header = easr_span_take(&section, 1, sizeof *header);
    uint32_t rows = header->inputs, most_rows = 0, most_hidden = 0, most_columns = 0;
    for (easr_layer *layer = network->layers; layer < network->layers + header->n_layers; layer++) {
        read_layer(&section, rows, layer);
        most_hidden = most_rows;
        layer->past = easr_arena_take(arena, past_bytes(layer));
        rows = layer->matrix.rows;
        if (rows > most_rows) most_rows = rows;
        if (layer->matrix.columns > most_columns) most_columns = layer->matrix.columns;
    }
    network->kernels = kernels;
    network->n_layers = header->n_layers;
    network->look_ahead = header->look_ahead;
    network->outputs = rows;
    network->next_layer = 0;
    for (int i = 0; i < 2; i++) network->activations[i] = easr_arena_take(arena, EASR_BATCH * most_hidden);
    network->gathered = easr_arena_take(arena, EASR_BATCH * most_columns);
    network->sums = easr_arena_take(arena, EASR_BATCH * most_rows * sizeof(int32_t));
}

void easr_network_reset(easr_network *network) {
    network->next_layer = 0;
    for (uint32_t i = 0; i < network->n_layers; i++)
        memset(network->layers[i].past, 0, past_bytes(&network->layers[i]));
}

static const int8_t *with_past(const easr_layer *layer, const int8_t *inputs, int8_t *gathered) {
    if (layer->header->taps == 1) return inputs;
    size_t bytes = width(layer);
    int8_t *out = gathered;
    for (const int8_t *input = inputs; input < inputs + EASR_BATCH * bytes; input += bytes) {
        for (uint32_t tap = 0; tap < layer->header->taps; tap++, out += bytes)
            memcpy(out, tap ? layer->past + (tap * layer->header->gap - 1) * bytes : input, bytes);
        memmove(layer->past + bytes, layer->past, past_bytes(layer) - bytes);
        memcpy(layer->past, input, bytes);
    }
    return gathered;
}

static const int32_t *apply(easr_network *network, const easr_layer *layer, const int8_t *gathered) {
    network->kernels->multiply(&layer->matrix, gathered, network->sums);
    network->kernels->rescale(network->sums, layer->biases, layer->scales, layer->header->floor, layer->matrix.rows);
    return network->sums;
}

const int8_t *easr_network_advance(easr_network *network, const int8_t *inputs, easr_effort *effort) {
    for (uint32_t i = network->next_layer;; i++) {
        const easr_layer *layer = &network->layers[i];
        const easr_layer_header *header = layer->header;
        bool last = i + 1 == network->n_layers;
        network->next_layer = last ? 0 : i;
        if (!last && !easr_spend(effort, easr_layer_effort(layer), 0)) return NULL;
        const int8_t *gathered = with_past(layer, i ? network->activations[~i & 1] : inputs, network->gathered);
        if (last) return gathered;
        /* The outputs go where those of two layers back still are. */
        network->kernels->narrow(apply(network, layer, gathered), header->skip_q10, header->offset_q10,
                                 network->activations[i & 1], EASR_BATCH * header->rows);
    }
}

const int8_t *easr_network_hidden(easr_network *network, const int8_t *inputs) {
    return easr_network_advance(network, inputs, &(easr_effort){0});
}

const int32_t *easr_network_last(easr_network *network, const int8_t *hidden) {
    return apply(network, &network->layers[network->n_layers - 1], hidden);
}
