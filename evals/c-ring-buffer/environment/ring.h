#ifndef RING_H
#define RING_H
#include <stddef.h>

struct ring {
    unsigned char *bytes;
    size_t capacity, head, tail;
};

/* An empty queue that can hold `capacity` bytes. It touches only that many bytes of `storage`. */
void ring_init(struct ring *ring, unsigned char *storage, size_t capacity);
/* How many bytes wait to be read. */
size_t ring_used(const struct ring *ring);
/* Adds as many of the bytes as fit, and returns how many that was. Unread bytes are never overwritten. */
size_t ring_write(struct ring *ring, const unsigned char *from, size_t count);
/* Takes up to `count` of the oldest bytes, and returns how many that was. */
size_t ring_read(struct ring *ring, unsigned char *to, size_t count);

#endif
