// Package lru is a cache of a fixed size.
package lru

import "container/list"

type entry struct {
	key   string
	value int
}

// Cache keeps its most recently used entry at the front of order.
type Cache struct {
	capacity int
	order    *list.List
	index    map[string]*list.Element
}

func New(capacity int) *Cache {
	return &Cache{capacity, list.New(), map[string]*list.Element{}}
}

func (c *Cache) Len() int { return c.order.Len() }

func (c *Cache) Get(key string) (int, bool) {
	element, ok := c.index[key]
	if !ok {
		return 0, false
	}
	return element.Value.(entry).value, true
}

func (c *Cache) Put(key string, value int) {
	c.index[key] = c.order.PushFront(entry{key, value})
	if c.Len() > c.capacity {
		delete(c.index, c.order.Remove(c.order.Back()).(entry).key)
	}
}
