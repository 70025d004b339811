/* `nn/embedding.py` and `nn/word_table.py`. */
#include "core.h"

#define N_HASHES 7
#define N_CENTROIDS 256
#define PART_WIDTH 3

typedef struct {
    Int n_parts, hash_rows, hash_width;
    const uint8_t *codes;
    const float *centroids, *features;
    Linear project;
} Embedding;

/* Each word has a row of the table or -1, and N_HASHES hashes. */
KERNEL embed(
    const Embedding *layers, const Int *rows, const uint32_t *hashes, Int n, float *result
) {
    Int width = layers->project.inputs, n_parts = layers->n_parts, hash_width = layers->hash_width;
    float *inputs = new_floats(BLOCK * width);
    if (!inputs) return NO_MEMORY;
    for (Int first = 0; first < n; first += BLOCK) {
        Int count = smaller(BLOCK, n - first);
        memset(inputs, 0, (size_t)(count * width) * sizeof(float));
        for (Int word = first; word < first + count; word++) {
            float *vector = inputs + (word - first) * width;
            for (Int part = 0; part < n_parts && rows[word] >= 0; part++) {
                Int centroid = part * N_CENTROIDS + layers->codes[rows[word] * n_parts + part];
                append(
                    vector + part * PART_WIDTH, layers->centroids + centroid * PART_WIDTH,
                    PART_WIDTH
                );
            }
            for (Int i = word * N_HASHES; i < (word + 1) * N_HASHES; i++) {
                const float *feature =
                    layers->features + hashes[i] % layers->hash_rows * hash_width;
                add_share(vector + n_parts * PART_WIDTH, feature, 1, hash_width);
            }
        }
        linear(&layers->project, inputs, count, result + first * layers->project.outputs);
    }
    free(inputs);
    return 0;
}
