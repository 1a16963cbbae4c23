// Package shell writes command lines.
package shell

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Join quotes words so that a POSIX shell reads them back as they are.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		// A first word with = would be an assignment.
		if quoted[i] = w; !plain.MatchString(w) || i == 0 && strings.Contains(w, "=") {
			quoted[i] = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
