/* `IdiomMemory` in `nn/memory.py`. */
#include "core.h"

#define N_KNOTS 5
#define MAX_EDITS 3

typedef struct {
    const float *vectors, *valences, *rated; /* a row for each expression */
    Linear meaning, words, query, hidden, evidence, prior;
} Memory;

/* A candidate, in words of the batch. `gaps` has a bit for each word that is not its own. */
typedef struct {
    Int start, end, gaps, sentence_start, sentence_end, row, edits;
} Place;

static int is_inside(const Place *place, Int word) {
    if (word < place->start || word >= place->end) return 0;
    return !(place->gaps >> smaller(word - place->start, 62) & 1);
}

/* `context` has a row for each word of the sentence. `row` starts as 7 * width zeros. */
static void read_context(
    const Linear *query_layer, const Place *place, const float *context, const float *vector,
    float *scratch, float *row
) {
    Int width = query_layer->outputs, at = place->sentence_start, length = place->sentence_end - at;
    float *phrase = row, *first = phrase + width, *last = first + width, *attended = last + width;
    float *around = attended + 2 * width;
    float *query = scratch + query_layer->inputs, *attention = query + width;

    Int n_inside = 0;
    for (Int i = 0; i < length; i++) n_inside += is_inside(place, at + i);
    for (Int i = 0; i < length; i++) {
        if (is_inside(place, at + i))
            add_share(phrase, context + i * width, 1.0f / n_inside, width);
        else add_share(around, context + i * width, 1.0f / (length - n_inside), width);
    }
    append(first, context + (place->start - at) * width, width);
    append(last, context + (place->end - 1 - at) * width, width);

    append(append(scratch, phrase, width), vector, query_layer->inputs - width);
    linear(query_layer, scratch, 1, query);
    for (Int i = 0; i < length; i++) {
        float match = dot(context + i * width, query, width) / sqrtf(width / 4.0f);
        attention[i] = is_inside(place, at + i) ? -1e4f : match;
    }
    softmax(attention, length);
    for (Int i = 0; i < length; i++)
        if (!is_inside(place, at + i))
            add_share(attended, context + i * width, attention[i], width);
    for (Int k = 0; k < width; k++) {
        attended[width + k] = attended[k] * query[k];
        around[width + k] = around[k] * query[k];
    }
}

/* Returns whether there is a valence. `given` is NaN unless a user set one. */
static float find_meaning(
    const Memory *memory, Int row, float given, float *inputs, float *meaning
) {
    Int width = memory->prior.inputs;
    float valence = clamp(isnan(given) ? memory->valences[row] : given, 1);
    float rated = isnan(given) ? memory->rated[row] : 1;
    float *spread = append(inputs, memory->vectors + row * width, width);
    for (int knot = 0; knot < N_KNOTS; knot++) {
        float nearness = 1 - fabsf((valence + 1) * (N_KNOTS - 1) / 2 - knot);
        spread[knot] = nearness < 0 ? 0 : 4 * nearness * rated;
    }
    linear(&memory->meaning, inputs, 1, meaning);
    return rated;
}

/* From `features`, which has the context and gets the rest. */
static void weigh(
    const Memory *memory, const Place *place, float *features, float *scratch, float *evidence
) {
    const float *vector = memory->vectors + place->row * memory->prior.inputs;
    float *edits = append(features + 7 * memory->words.outputs, vector, memory->prior.inputs);
    edits[smaller(place->edits, MAX_EDITS)] = 1;
    linear(&memory->hidden, features, 1, scratch);
    for (Int k = 0; k < memory->hidden.outputs; k++)
        scratch[k] *= (1 + erff(scratch[k] * 0.70710678f)) / 2; /* GELU */
    linear(&memory->evidence, scratch, 1, evidence);
    linear(&memory->prior, vector, 1, scratch);
    add_share(evidence, scratch, 1, memory->prior.outputs);
}

/* The last three arrays have a row for each candidate. No sentence has over `longest` words. */
KERNEL recall(
    const Memory *memory, const float *words, Int longest, const Place *places, const float *given,
    Int count, float *meaning, float *rated, float *evidence
) {
    Int width = memory->words.outputs, n_features = memory->hidden.inputs;
    float *context = new_floats(longest * (width + 1) + 2 * n_features + N_KNOTS);
    if (!context) return NO_MEMORY;
    float *features = context + longest * width, *scratch = features + n_features;
    for (Int i = 0; i < count; i++) {
        const Place *place = places + i;
        Int start = place->sentence_start, length = place->sentence_end - start;
        if (!i || start != place[-1].sentence_start) {
            linear(&memory->words, words + start * memory->words.inputs, length, context);
            for (Int k = 0; k < length * width; k++) context[k] = squash(context[k]);
        }
        const float *vector = memory->vectors + place->row * memory->prior.inputs;
        memset(features, 0, (size_t)n_features * sizeof(float));
        read_context(&memory->query, place, context, vector, scratch, features);
        weigh(memory, place, features, scratch, evidence + i * memory->evidence.outputs);
        float *own_meaning = meaning + i * memory->meaning.outputs;
        rated[i] = find_meaning(memory, place->row, given[i], scratch, own_meaning);
    }
    free(context);
    return 0;
}
