package build

import "strings"

// CycleError names the targets of one cycle and no others. Each target of Path depends on the next, and the last is the
// first again: a target that depends on itself gives [a a].
type CycleError struct {
	Path []string
}

func (e *CycleError) Error() string {
	return "cycle: " + strings.Join(e.Path, " -> ")
}
