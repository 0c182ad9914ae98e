package puppetfile

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// G10k reads a Puppetfile line by line, and takes a few things that are not Ruby. These patterns find them
// before the Ruby parser can refuse them.
var (
	g10kSetting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\x{feff}?\s*(forge\.(?:cache(?:TTL|Ttl)|base(?:URL|Url)))\s+['"]?([^'"\s#]+)['"]?\s*(#.*\s*)?$`)
	})
	g10kOption = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[^#]*(:(?:sha256sum|ignore[-_]unreachable|link|fallback|use_ssh_agent))\s*=>`)
	})
)

// fromG10k returns a Puppetfile as Ruby, with every line in its place, and what in it only g10k takes.
func fromG10k(text string) (ruby string, found []G10kFeature) {
	lines := strings.SplitAfter(text, "\n")
	for i, line := range lines {
		if setting := g10kSetting().FindStringSubmatch(line); setting != nil && isValidSetting(setting[1], setting[2]) {
			found = append(found, G10kFeature{Line: i + 1, Name: setting[1]})
			lines[i] = "\n"
		} else if option := g10kOption().FindStringSubmatch(line); option != nil {
			found = append(found, G10kFeature{Line: i + 1, Name: option[1]})
			lines[i] = strings.ReplaceAll(line, ":ignore-unreachable", ":ignore_unreachable")
		}
	}
	return strings.Join(lines, ""), found
}

// isValidSetting reports whether g10k takes the value. It refuses a time to live such as "4 hours" or "1d".
func isValidSetting(name, value string) bool {
	_, err := time.ParseDuration(value)
	return err == nil || strings.HasPrefix(name, "forge.base")
}
