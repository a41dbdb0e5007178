#!/usr/bin/env bash
set -euo pipefail
awk '
  /return element.Value/ { print "\tc.order.MoveToFront(element)" }
  /PushFront/ { print "\tc.Remove(key)" }
  { print }
' lru.go >lru.new
mv lru.new lru.go
cat >>lru.go <<'GO'

func (c *Cache) Remove(key string) bool {
	element, ok := c.index[key]
	if ok {
		c.order.Remove(element)
		delete(c.index, key)
	}
	return ok
}
GO
