package build

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestOrders(t *testing.T) {
	for want, graph := range map[string]map[string][]string{
		"":          {},
		"b z a":     {"a": {"z"}, "b": nil},
		"b a c":     {"a": {"b", "b"}, "c": nil},
		"d b c a e": {"a": {"c", "b"}, "b": {"d"}, "c": {"d"}, "e": nil},
	} {
		before := fmt.Sprint(graph)
		if order, err := Order(graph); err != nil || strings.Join(order, " ") != want {
			t.Errorf("%s gave %v, %v", before, order, err)
		}
		if fmt.Sprint(graph) != before {
			t.Errorf("%s was changed", before)
		}
	}
}

func TestCycles(t *testing.T) {
	for rotations, graph := range map[string]map[string][]string{
		"[a a]":                         {"a": {"a"}},
		"[b c d b] [c d b c] [d b c d]": {"a": {"b"}, "b": {"x", "c"}, "c": {"d"}, "d": {"b"}},
	} {
		var cycle *CycleError
		_, err := Order(graph)
		if !errors.As(err, &cycle) || !strings.Contains(rotations, fmt.Sprint(cycle.Path)) {
			t.Errorf("%v gave %v", graph, err)
		}
	}
}
