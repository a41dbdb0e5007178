#include "ring.h"

void ring_init(struct ring *ring, unsigned char *storage, size_t capacity) {
    *ring = (struct ring){.bytes = storage, .capacity = capacity};
}

size_t ring_used(const struct ring *ring) {
    return ring->used;
}

size_t ring_write(struct ring *ring, const unsigned char *from, size_t count) {
    size_t done = 0;
    while (done < count && ring->used < ring->capacity)
        ring->bytes[(ring->tail + ring->used++) % ring->capacity] = from[done++];
    return done;
}

size_t ring_read(struct ring *ring, unsigned char *to, size_t count) {
    size_t done = 0;
    for (; done < count && ring->used > 0; ring->used--) {
        to[done++] = ring->bytes[ring->tail];
        ring->tail = (ring->tail + 1) % ring->capacity;
    }
    return done;
}
