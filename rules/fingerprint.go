package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Fingerprint returns the identity of a finding of a rule. It is published, so no part may hold a secret.
func Fingerprint(rule string, parts ...string) string {
	sum := sha256.Sum256([]byte(rule + "\x00" + strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
