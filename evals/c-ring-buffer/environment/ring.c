#include "ring.h"
#include <string.h>

void ring_init(struct ring *ring, unsigned char *storage, size_t capacity) {
    *ring = (struct ring){.bytes = storage, .capacity = capacity};
}

size_t ring_used(const struct ring *ring) {
    return (ring->head - ring->tail) % ring->capacity;
}

size_t ring_write(struct ring *ring, const unsigned char *from, size_t count) {
    size_t room = ring->capacity - ring_used(ring);
    if (count > room) count = room;
    memcpy(ring->bytes + ring->head, from, count);
    ring->head = (ring->head + count) % ring->capacity;
    return count;
}

size_t ring_read(struct ring *ring, unsigned char *to, size_t count) {
    if (count > ring_used(ring)) count = ring_used(ring);
    memcpy(to, ring->bytes + ring->tail, count);
    ring->tail = (ring->tail + count) % ring->capacity;
    return count;
}
