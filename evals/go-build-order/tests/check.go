package main

import (
	"build"
	"errors"
	"strings"
)

type graph = map[string][]string

func text(names []string) string { return "[" + strings.Join(names, " ") + "]" }

func main() {
	diamond := graph{"a": {"c", "b"}, "b": {"d"}, "c": {"d"}, "e": nil}
	for want, targets := range map[string]graph{
		"[]":          {},
		"[b z a]":     {"a": {"z"}, "b": nil},
		"[b a c]":     {"a": {"b", "b"}, "c": nil},
		"[d b c a e]": diamond,
	} {
		if order, err := build.Order(targets); err != nil || text(order) != want {
			panic("expected " + want + ", got " + text(order))
		}
	}
	if len(diamond) != 4 || text(diamond["a"]) != "[c b]" {
		panic("the map was changed")
	}
	for rotations, targets := range map[string]graph{
		"[a a]":                         {"a": {"a"}},
		"[b c d b] [c d b c] [d b c d]": {"a": {"b"}, "b": {"x", "c"}, "c": {"d"}, "d": {"b"}},
	} {
		var cycle *build.CycleError
		if _, err := build.Order(targets); !errors.As(err, &cycle) || !strings.Contains(rotations, text(cycle.Path)) {
			panic("expected a cycle among " + rotations)
		}
	}
}
