// Does the same to the cache and to a slice of keys, the least recently used first.
package main

import "lru"

var seed uint32 = 1

func random(below uint32) uint32 {
	seed = seed*1664525 + 1013904223
	return (seed >> 16) % below
}

func expect(holds bool, what string) {
	if !holds {
		panic(what + " is wrong")
	}
}

func main() {
	cache, keys, values := lru.New(3), []string{}, map[string]int{}
	for step := 0; step < 2000; step++ {
		key, present := string(rune('a'+random(6))), false
		for i := range keys {
			if keys[i] == key {
				keys, present = append(keys[:i], keys[i+1:]...), true
				break
			}
		}
		switch random(5) {
		case 0:
			expect(cache.Remove(key) == present, "Remove")
		case 1, 2:
			value, ok := cache.Get(key)
			expect(ok == present && (!ok || value == values[key]), "Get")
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
		expect(cache.Len() == len(keys), "Len")
	}
}
