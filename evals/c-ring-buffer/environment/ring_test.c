#include "ring.h"
#include <assert.h>

int main(void) {
    unsigned char storage[4];
    struct ring ring;
    ring_init(&ring, storage, sizeof storage);
    assert(ring_write(&ring, (const unsigned char *)"abcdef", 6) == 4);
    assert(ring_used(&ring) == 4);
}
