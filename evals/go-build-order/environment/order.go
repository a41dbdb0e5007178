// Package build plans builds.
package build

import "errors"

// Order takes each target's dependencies, and returns the targets in the order in which to build them.
func Order(dependencies map[string][]string) ([]string, error) {
	return nil, errors.New("not written yet")
}
