package secret

import (
	"slices"
	"strings"
)

var (
	// stems count anywhere in a word, since words are often run together: dbpassword, passwordhash.
	stems = []string{
		"password", "passwd", "passphrase", "passcode", "secret", "credential", "apikey", "privatekey", "privkey",
		"authkey", "accesskey", "accountkey", "sharedkey", "masterauth", "keytab",
	}
	// endings count at the end of a word: adminpw, dbpass, authtoken.
	endings = []string{"pass", "pw", "pwd", "psk", "token", "tokens", "creds"}
	// ordinaryWords hold a stem or an ending by chance.
	ordinaryWords = []string{
		"bypass", "compass", "encompass", "surpass", "trespass", "overpass", "underpass", "multipass", "askpass", "sshpass",
		"keepass", "nopasswd", "nopassword", "nopass", "passwordless", "htpasswd", "chpasswd", "secretary", "secretariat", "oldpwd",
	}
	// secretAfter lists the words that are secret only after certain others. Alone, "key" is far more often a
	// public key, and "hash" a checksum or a Puppet hash.
	secretAfter = map[string][]string{
		"key": {
			"private", "priv", "api", "access", "auth", "encryption", "encrypt", "license", "licence", "master", "shared",
			"preshared", "signing", "session", "hmac", "app", "account", "activation", "unseal", "tsig", "rndc",
		},
		"keys":   {"private", "api", "access", "encryption", "signing", "unseal"},
		"cookie": {"erlang"},
	}
	// ordinaryAfter lists the words that are no secret after certain others: proxy_pass holds an address, and
	// server_tokens says how much a web server tells of its version.
	ordinaryAfter = map[string][]string{
		"pass":   {"proxy", "fastcgi", "uwsgi", "scgi", "grpc", "memcached", "first"},
		"tokens": {"server", "num"},
	}
	// qualifiers, as the last word, say that a value is about a secret and is not one: password_file, token_ttl.
	qualifiers = []string{
		"file", "filename", "path", "dir", "directory", "maps", "user", "username", "owner", "group", "mode",
		"length", "len", "ttl", "timeout", "lifetime", "age", "days", "expiry", "expires", "expiration", "interval",
		"policy", "type", "method", "algorithm", "encryption", "format", "authentication", "enabled", "enable", "required",
		"ensure", "version", "port", "size", "count", "rounds", "attempts", "history", "prompt", "attribute", "package",
	}
)

// IsName reports whether the name of a key, parameter, variable or setting says that its value is a secret.
// A secret word counts anywhere in the name, unless the last word is a qualifier such as "file".
func IsName(name string) bool {
	if !hasClue(name) {
		return false
	}
	found := false
	previous := ""
	last := ""
	for word, rest := nextWord(name); word != ""; word, rest = nextWord(rest) {
		found = found || isSecretWord(previous, word)
		// user_name and file_name end in their qualifier as much as user and file do.
		if word != "name" {
			last = word
		}
		previous = word
	}
	return found && !slices.Contains(qualifiers, last)
}

// hasClue reports whether a name holds three letters that some secret word has. It rules out nearly all names
// without allocating, which matters because every key of every facts file is tested.
func hasClue(name string) bool {
	var window uint
	for i := range len(name) {
		window = shiftIn(window, name[i])
		if clues[window/64]&(1<<(window%64)) != 0 {
			return true
		}
	}
	return false
}

// windows is the number of distinct windows. A window is the last three bytes of a text as one number. It keeps five
// bits of each, which tell letters apart and ignore their case.
const windows = 1 << 15

// shiftIn returns a window moved on by one byte: from that of "spa" and 's', that of "pas".
func shiftIn(window uint, c byte) uint { return (window<<5 | uint(c&31)) % windows }

// clues has a bit for each run of three bytes that a secret word can hold. "pw" counts after any byte.
var clues = func() (bits [windows / 64]uint64) {
	texts := strings.Fields("pas psk cre tok key ook rau")
	for c := range byte(32) {
		texts = append(texts, string([]byte{c, 'p', 'w'}))
	}
	for _, text := range texts {
		window := shiftIn(shiftIn(shiftIn(0, text[0]), text[1]), text[2])
		bits[window/64] |= 1 << (window % 64)
	}
	return bits
}()

func isSecretWord(previous, word string) bool {
	if slices.Contains(ordinaryWords, word) || slices.Contains(ordinaryAfter[word], previous) {
		return false
	}
	return slices.Contains(secretAfter[word], previous) ||
		slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(word, stem) }) ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// nextWord returns the first word of a name in lower case, or "". Words end at all that is not a letter, and
// at the humps of camel case.
func nextWord(name string) (word, rest string) {
	start := skip(name, 0, func(c byte) bool { return !isLetter(c) })
	end := skip(name, start, isUpper)
	end = skip(name, end, func(c byte) bool { return isLetter(c) && !isUpper(c) })
	return strings.ToLower(name[start:end]), name[end:]
}

// IsHarmless reports whether a value is plainly no secret, whatever name it stands under.
func IsHarmless(text string) bool { return IsSwitch(text) || isSystemPath(text) }

var systemFolders = []string{"/etc/", "/opt/", "/var/", "/usr/", "/srv/", "/run/", "/home/", "/root/", "/bin/", "/sbin/"}

// isSystemPath accepts the paths at which keys are kept. A password may start with a slash too, but not with one
// of these folders and with only the letters that such a path has.
func isSystemPath(text string) bool {
	isPathByte := func(c byte) bool { return c == '/' || isWordByte(c) && !isUpper(c) }
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return strings.HasPrefix(text, folder) }) &&
		skip(text, 0, isPathByte) == len(text)
}

// switches turn something on or off, or stand for no value.
var switches = []string{
	"yes", "no", "true", "false", "on", "off", "absent", "present", "unset", "undef", "none", "null", "nil", "enabled", "disabled",
}

// IsSwitch reports whether a value under a secret's name only turns something on or off, or counts something.
func IsSwitch(text string) bool {
	const shortestPIN = 4
	if len(text) < shortestPIN && skip(text, 0, isDigit) == len(text) {
		return true
	}
	return slices.ContainsFunc(switches, func(word string) bool { return strings.EqualFold(word, text) })
}
