// Package filename makes the names of files from users' text.
package filename

import (
	"fmt"
	"regexp"
	"strings"
)

var notPlain = regexp.MustCompile(`[^a-z0-9]+`)

// Slug joins texts into a name that is safe for a file on any system.
func Slug(texts ...string) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		part := notPlain.ReplaceAllString(strings.ToLower(text), "-")
		if parts[i] = strings.Trim(part[:min(len(part), 40)], "-"); parts[i] == "" {
			parts[i] = "x"
		}
	}
	return strings.Join(parts, "_")
}

// Taken holds the names that have been given out in one folder.
type Taken map[string]bool

// Take gives out name or, if that is taken, name with the first free number.
func (taken Taken) Take(name string) string {
	free := name
	for i := 2; taken[free]; i++ {
		free = fmt.Sprintf("%s_%d", name, i)
	}
	taken[free] = true
	return free
}
