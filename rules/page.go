package rules

import (
	"fmt"
	"strings"
)

// Page returns all that is said about a rule, as Markdown.
func (r Rule) Page() string {
	return fmt.Sprintf("# %s\n\n%s. Default severity: %s.\n\n%s\n", r.ID, r.Summary, r.Severity, strings.TrimSpace(r.Help))
}
