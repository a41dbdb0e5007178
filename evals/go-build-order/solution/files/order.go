// Package build plans builds.
package build

import "sort"

// Order takes each target's dependencies, and returns the targets in the order in which to build them.
func Order(dependencies map[string][]string) ([]string, error) {
	waiting := map[string]bool{}
	for target, needs := range dependencies {
		waiting[target] = true
		for _, need := range needs {
			waiting[need] = true
		}
	}
	blocker := func(target string) (string, bool) {
		for _, need := range dependencies[target] {
			if waiting[need] {
				return need, true
			}
		}
		return "", false
	}
	var order []string
	for len(waiting) > 0 {
		var ready []string
		var stuck string
		for target := range waiting {
			if _, blocked := blocker(target); blocked {
				stuck = target
			} else {
				ready = append(ready, target)
			}
		}
		if len(ready) == 0 {
			return nil, cycleFrom(stuck, blocker)
		}
		sort.Strings(ready)
		order = append(order, ready[0])
		delete(waiting, ready[0])
	}
	return order, nil
}

func cycleFrom(target string, blocker func(string) (string, bool)) error {
	var path []string
	for {
		for i, seen := range path {
			if seen == target {
				return &CycleError{append(path[i:], target)}
			}
		}
		path = append(path, target)
		target, _ = blocker(target)
	}
}
