package build

import (
	"strings"
	"testing"
)

func TestDependenciesComeFirst(t *testing.T) {
	order, err := Order(map[string][]string{"app": {"lib"}, "lib": {"base"}})
	if err != nil || strings.Join(order, " ") != "base lib app" {
		t.Fatal(order, err)
	}
}
