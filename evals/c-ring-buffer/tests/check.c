#include "ring.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

int main(void) {
    for (size_t capacity = 1; capacity <= 9; capacity++) {
        unsigned char storage[64], data[12];
        size_t written = 0, taken = 0;
        struct ring ring;
        memset(storage, 0xFF, sizeof storage);
        ring_init(&ring, storage + 16, capacity);
        for (int step = 0; step < 1000; step++) {
            size_t count = rand() % sizeof data, used = written - taken;
            assert(ring_used(&ring) == used);
            if (rand() % 2) {
                for (size_t i = 0; i < count; i++) data[i] = (written + i) % 251;
                assert(ring_write(&ring, data, count) == least(count, capacity - used));
                written += least(count, capacity - used);
            } else {
                assert(ring_read(&ring, data, count) == least(count, used));
                for (size_t i = 0; i < least(count, used); i++) assert(data[i] == taken++ % 251);
            }
        }
        for (size_t i = 0; i < sizeof storage; i++) assert(storage[i] == 0xFF || (i >= 16 && i < 16 + capacity));
    }
}
