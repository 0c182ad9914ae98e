package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/recent"

	"github.com/DefangLabs/secret-detector/pkg/detectors/aws"
	"github.com/DefangLabs/secret-detector/pkg/detectors/github"
	"github.com/DefangLabs/secret-detector/pkg/detectors/jwt"
	"github.com/DefangLabs/secret-detector/pkg/detectors/mailchimp"
	"github.com/DefangLabs/secret-detector/pkg/detectors/npm"
	"github.com/DefangLabs/secret-detector/pkg/detectors/sendgrid"
	"github.com/DefangLabs/secret-detector/pkg/detectors/slack"
	"github.com/DefangLabs/secret-detector/pkg/detectors/square"
	"github.com/DefangLabs/secret-detector/pkg/detectors/stripe"
	"github.com/DefangLabs/secret-detector/pkg/detectors/twilio"
	"github.com/DefangLabs/secret-detector/pkg/secrets"
	"github.com/zeebo/xxh3"
)

// shape is a pattern whose first group that takes part in a match is the secret. It is compiled when a text
// first holds one of its clues.
type shape struct {
	clues   []string
	pattern func() *regexp.Regexp
}

func newShape(pattern string, clues ...string) shape {
	return shape{clues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

func (s *scanner) match(shapes []shape) {
	for _, shape := range shapes {
		if !slices.ContainsFunc(shape.clues, func(clue string) bool { return strings.Contains(s.text, clue) }) {
			continue
		}
		for _, groups := range shape.pattern().FindAllStringSubmatchIndex(s.text, -1) {
			first := 2 + slices.IndexFunc(groups[2:], func(position int) bool { return position >= 0 })
			if !isPlaceholder(s.text[groups[first]:groups[first+1]]) {
				s.add(groups[first], groups[first+1])
			}
		}
	}
}

// A block that has no end, as in a fragment of a file, is secret to the end of the text.
var keyBlocks = []shape{
	newShape(`(?s)-{4,5} ?BEGIN [\w ]*(?:PRIVATE KEY|Static key)[\w ]*-{4,5}(?:\s|\\n)*(.+?)(?:\s|\\n)*(?:-{4,5} ?END|\z)`, "PRIVATE KEY", "Static key"),
	newShape(`Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]+\r?\n)*[A-Za-z0-9+/=]+)\r?\n`, "Private-Lines"),
}

var passwordHashes = []shape{
	// The modular crypt format, as in /etc/shadow and htpasswd files.
	newShape(`(\$(?:[1567PHSy]|2[abxy]?|gy|apr1|sha1|md5|scrypt|argon2(?:id?|d)|pbkdf2[\w-]*)\$[\w./$=,+-]{16,})`,
		"$1$", "$5$", "$6$", "$7$", "$P$", "$H$", "$S$", "y$", "$2$", "$2a$", "$2b$", "$2x$", "$apr1$", "$sha1$", "$md5$", "$scrypt$", "$argon2", "$pbkdf2"),
	// LDAP and Dovecot name the scheme in braces.
	newShape(`\{(?:S?SHA\d*|S?MD5|CRYPT|PBKDF2[\w-]*)\}([\w./$=+-]{12,})`, "{SHA", "{SSHA", "MD5}", "{CRYPT}", "{PBKDF2"),
	// PostgreSQL and Django.
	newShape(`(?:SCRAM-SHA-256|pbkdf2_sha\d+)\$([\w./$=+:]{16,})`, "SCRAM-SHA-256$", "pbkdf2"),
}

// bareShapes hold neither a blank nor a dollar sign: the hashes of GRUB and of older PostgreSQL, and webhooks.
var bareShapes = []shape{
	newShape(`grub\.pbkdf2\.([\w.]{16,})`, "pbkdf2"),
	newShape(`\bmd5([0-9a-f]{32})\b`, "md5"),
	newShape(`https://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`, "hooks"),
}

const quotedOrBare = `(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"]+))`

var commandOptions = []shape{
	newShape(`(?i:authorization)["']?\s*[:= ]\s*["']?(?i:bearer|basic|token|apikey) +([^\s'"\\]+)`, "uthorization", "UTHORIZATION"),
	newShape(`\bBearer +([\w.~+/=-]*\d[\w.~+/=-]{7,})`, "Bearer "),
	newShape(`\bcurl\b[^\n|;]*? (?:-u|--user)[ =]?["']?[^\s:'"]+:([^\s'"]+)`, "curl "),
	newShape(`\b(?:mysql|mariadb)(?:admin|dump|check)? (?:[^\n|;]*? )?-p`+quotedOrBare, "mysql", "mariadb"),
	newShape(`\bsshpass -p ?`+quotedOrBare, "sshpass"),
	newShape(`(?i)\bidentified (?:with \w+ )?by (?:password )?\\?["']([^'"\\\n]+)`, "IDENTIFIED", "identified"),
}

// shapes first rules out whole groups of patterns, since most texts are a short word or a path.
func (s *scanner) shapes() {
	const shortest = len("sshpass -px")
	if len(s.text) < shortest {
		return
	}
	if strings.IndexByte(s.text, ' ') >= 0 {
		s.match(keyBlocks)
		s.match(commandOptions)
	}
	if strings.ContainsAny(s.text, "${") {
		s.match(passwordHashes)
	}
	s.match(bareShapes)
}

// addresses finds the password in scheme://user:password@host. A long user name alone is a token.
func (s *scanner) addresses() {
	for at := 0; ; {
		i := strings.Index(s.text[at:], "://")
		if i < 0 {
			return
		}
		start := at + i + len("://")
		at = indexAny(s.text, start, " \t\r\n\"'<>")
		if next := strings.Index(s.text[start:at], "://"); next >= 0 {
			at = start + next
		}
		userInfo := userInfoOf(s.text[start:at])
		user, password, hasPassword := strings.Cut(userInfo, ":")
		if hasPassword && !isPlaceholder(password) {
			s.add(start+len(user)+1, start+len(userInfo))
		}
		if len(user) >= shortestToken && strings.ContainsAny(user, "0123456789") && !strings.ContainsAny(user, "@%.") && !isPlaceholder(user) {
			s.add(start, start+len(user))
		}
	}
}

// userInfoOf returns what stands before the @ of an address without its scheme, or "". People write / and @
// in passwords without escaping them, so net/url would miss those.
func userInfoOf(address string) string {
	authority, _, _ := strings.Cut(address, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return authority[:at]
	}
	_, port, hasColon := strings.Cut(authority, ":")
	if !hasColon || strings.HasPrefix(authority, "[") || skip(port, 0, isDigit) == len(port) {
		return ""
	}
	return address[:max(strings.IndexByte(address, '@'), 0)]
}

// detectors know the tokens of one service each. The library's detectors that go by entropy or by length
// alone are left out, because they also match checksums and certificates.
var detectors = sync.OnceValue(func() []secrets.Detector {
	return []secrets.Detector{
		aws.NewClientIdDetector(), aws.NewMWSKeyDetector(), github.NewDetector(), jwt.NewDetector(), mailchimp.NewDetector(),
		npm.NewDetector(), sendgrid.NewDetector(), slack.NewDetector(), square.NewDetector(), stripe.NewDetector(), twilio.NewDetector(),
	}
})

// tokenPrefixes start the tokens of services that the library lacks or knows in an older form: GitLab, GitHub,
// Vault, Google, age, Stripe, OpenAI, Anthropic, PyPI, RubyGems, Docker, DigitalOcean, Grafana and Tailscale.
var tokenPrefixes = []string{
	"glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "github_pat_", "hvs.", "hvb.", "AIza", "GOCSPX-", "ya29.", "AGE-SECRET-KEY-",
	"sk_live_", "rk_live_", "whsec_", "sk-proj-", "sk-ant-", "pypi-AgE", "rubygems_", "dckr_pat_", "dop_v1_", "glsa_", "tskey-",
}

// token tests whether the word from start to end is a well-known token, or MySQL's hash of a password.
func (s *scanner) token(start, end int) {
	const mysqlHashLength = 40
	word := strings.TrimRight(s.text[start:end], ".")
	if len(word) < shortestToken || !looksRandom(word) {
		return
	}
	isMySQLHash := len(word) == mysqlHashLength && start > 0 && s.text[start-1] == '*' && word == strings.ToUpper(word)
	if isMySQLHash || slices.ContainsFunc(tokenPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }) || isDetected(word) {
		s.add(start, start+len(word))
	}
}

// detected keeps the answers for recent words. A file that differs on each node mostly has the same keys and checksums in it.
var detected recent.Results[xxh3.Uint128, bool]

func isDetected(word string) bool {
	return detected.Get(xxh3.HashString128(word), func() bool {
		candidate := map[string]string{"": word}
		return slices.ContainsFunc(detectors(), func(detector secrets.Detector) bool {
			found, err := detector.ScanMap(candidate)
			return err == nil && len(found) > 0
		})
	})
}

// looksRandom reports whether a word has a long run of letters and digits that is not all in lower case. That
// spares the detectors the host names, package names and settings that make up most long words.
func looksRandom(word string) bool {
	const shortestRun = 10
	run := 0
	plain := true
	for i := range len(word) {
		c := word[i]
		if !isLetter(c) && !isDigit(c) {
			run = 0
			plain = true
			continue
		}
		run++
		plain = plain && !isDigit(c) && !isUpper(c)
		if run >= shortestRun && !plain {
			return true
		}
	}
	return false
}
