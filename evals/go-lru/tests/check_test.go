package lru

import (
	"math/rand"
	"testing"
)

func TestAgainstASlice(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	cache, keys, values := New(3), []string{}, map[string]int{}
	take := func(key string) bool {
		for i := range keys {
			if keys[i] == key {
				keys = append(keys[:i], keys[i+1:]...)
				return true
			}
		}
		return false
	}
	for step := 0; step < 2000; step++ {
		key := string(rune('a' + random.Intn(6)))
		present := take(key)
		switch random.Intn(5) {
		case 0:
			if cache.Remove(key) != present {
				t.Fatalf("step %d: Remove(%s) should be %v", step, key, present)
			}
		case 1, 2:
			if value, ok := cache.Get(key); ok != present || ok && value != values[key] {
				t.Fatalf("step %d: Get(%s) gave %d, %v", step, key, value, ok)
			}
			if present {
				keys = append(keys, key)
			}
		default:
			cache.Put(key, step)
			values[key] = step
			if keys = append(keys, key); len(keys) > 3 {
				keys = keys[1:]
			}
		}
		if cache.Len() != len(keys) {
			t.Fatalf("step %d: Len is %d, not %d", step, cache.Len(), len(keys))
		}
	}
}
