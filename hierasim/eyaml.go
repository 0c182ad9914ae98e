package hierasim

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/smallstep/pkcs7"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// EyamlKey is the private key of eyaml's PKCS7 values. It is safe for concurrent use.
type EyamlKey struct {
	key        *rsa.PrivateKey
	plaintexts trace.Memo[string, *value.String]
}

// ParseEyamlKey reads a private_key.pkcs7.pem.
func ParseEyamlKey(text []byte) (*EyamlKey, error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return &EyamlKey{key: key}, nil
		}
		if key, _ := x509.ParsePKCS8PrivateKey(block.Bytes); key != nil {
			if key, ok := key.(*rsa.PrivateKey); ok {
				return &EyamlKey{key: key}, nil
			}
		}
	}
	return nil, errors.New("not an RSA private key in PEM form without a passphrase, as eyaml createkeys writes it")
}

// envelope is as much of a PKCS7 message as names its recipients, which spares asking for their certificate.
type envelope struct {
	Type    asn1.ObjectIdentifier
	Content struct {
		Version    int
		Recipients []struct {
			Version int
			Name    struct {
				Issuer asn1.RawValue
				Serial *big.Int
			}
		} `asn1:"set"`
	} `asn1:"explicit,tag:0"`
}

// exactKey fails on a message for another key, where the library would go on with a random one
// and now and then return noise.
type exactKey struct{ *rsa.PrivateKey }

func (k exactKey) Decrypt(random io.Reader, message []byte, _ crypto.DecrypterOpts) ([]byte, error) {
	return k.PrivateKey.Decrypt(random, message, nil)
}

// decrypt returns the plaintext of a PKCS7 message in base64, as a secret. It returns nil if the message is
// damaged, or is for another private key.
func (k *EyamlKey) decrypt(ciphertext string) *value.String {
	return cached(&k.plaintexts, trace.Untracked, ciphertext, func(*trace.Set) *value.String {
		der, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(ciphertext, "="))
		if err != nil {
			return nil
		}
		var header envelope
		_, headerErr := asn1.Unmarshal(der, &header)
		message, err := pkcs7.Parse(der)
		if headerErr != nil || err != nil {
			return nil
		}
		// The library asks for a certificate, and reads only its name. The message holds that, so users need only the key.
		for _, recipient := range header.Content.Recipients {
			certificate := &x509.Certificate{RawIssuer: recipient.Name.Issuer.FullBytes, SerialNumber: recipient.Name.Serial}
			if plain, err := message.Decrypt(certificate, exactKey{k.key}); err == nil {
				return value.SecretStr(string(plain))
			}
		}
		return nil
	})
}

var (
	encrypted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`ENC\[(?:(\w+),)?([[:alnum:]+/= \n]+)\]`) })

	noEyamlKey = &value.Cause{
		Source: value.Outside, What: "an eyaml value", Why: "it is encrypted",
		Remedy: "pass the private key with --eyaml-key, or give the key a value under stubs.keys in the settings",
		Flag:   "--eyaml-key FILE",
	}
	otherEyamlKey = &value.Cause{
		Source: value.Outside, What: "an eyaml value", Why: "it is encrypted for another key than the one that was given, or not with PKCS7",
		Remedy: "give the key a value under stubs.keys in the settings",
	}

	// ErrWrongEyamlKey is the cause of a failed lookup whose ciphertext the server's key cannot open.
	ErrWrongEyamlKey = errors.New("the eyaml value is damaged, or is not encrypted for the key given with --eyaml-key; encrypt it again with the server's public key")
)

// keyOrigin is the origin of the assumption that the server can decrypt with the options of a level.
// The key files that they name are on the server alone.
func keyOrigin(options *value.Hash) value.Digest {
	entries := slices.Clone(options.Entries)
	slices.SortFunc(entries, func(a, b value.Entry) int { return strings.Compare(value.Display(a.Key), value.Display(b.Key)) })
	return value.DigestOf("eyaml options", value.NewHash(entries...))
}

func keyCause(config *Config) *value.Cause {
	return &value.Cause{
		Source: value.Outside, What: "the eyaml options in " + config.Path, Why: "only the server has the keys that they name",
		Remedy: "check on the server that those keys decrypt the values",
	}
}

// Assumptions lists what the global and the environment layer take for granted about the server, whether or not
// a lookup rests on it yet. A node whose first eyaml value is new thus assumes nothing that is new to the site.
func (d *Data) Assumptions() (assumed []value.Assumption) {
	for config, level := range d.eyamlLevels {
		assumed = append(assumed, value.Assumption{Cause: keyCause(config), Origin: keyOrigin(cmp.Or(level.Options, value.EmptyHash))})
	}
	return assumed
}

func (d *Data) eyamlLevels(yield func(*Config, *Level) bool) {
	for _, layer := range []Layer{GlobalLayer, EnvironmentLayer} {
		config := d.layerNamed(layer, "").config
		if config == nil {
			continue
		}
		for _, level := range config.Levels {
			if level.Decrypts() && !yield(config, level) {
				return
			}
		}
	}
}

// hasSeveralKeys reports whether the server decrypts with more keys than the one that can be given here.
func (d *Data) hasSeveralKeys() bool {
	keys := map[value.Digest]bool{}
	for _, level := range d.eyamlLevels {
		key := cmp.Or(field(level.Options, "pkcs7_private_key"), field(level.Options, "pkcs7_private_key_env_var"))
		if key == nil {
			continue
		}
		if isDynamic(key, false) {
			return true
		}
		keys[value.DigestOf("", key)] = true
	}
	return len(keys) > 1
}

func holdsCiphertext(v value.Value) bool {
	return anyLeaf(v, func(leaf value.Value) bool {
		s, ok := leaf.(*value.String)
		return ok && IsEncrypted(s.Text)
	})
}

// IsEncrypted reports whether a text holds an eyaml value.
func IsEncrypted(text string) bool {
	_, rest, ok := strings.Cut(text, "ENC[")
	line, _, _ := strings.Cut(rest, "\n")
	return ok && strings.Contains(line, "]")
}

// decrypt replaces each ENC[] in s by its plaintext or by a hole, drops a final newline and then interpolates.
func (in *interpolator) decrypt(s *value.String) (value.Value, error) {
	opened := cached(&in.data.opened, trace.Untracked, s, func(*trace.Set) openedText { return in.data.open(s) })
	if opened.wrongKey {
		if !in.data.hasSeveralKeys() {
			return nil, ErrWrongEyamlKey
		}
		in.assume(value.DigestOf("ciphertext", opened.text), func() *value.Cause { return otherEyamlKey })
	}
	parts := []value.Value{opened.text}
	if unknown, ok := opened.text.(*value.Unknown); ok {
		parts = unknown.Parts
	}
	var out value.Builder
	for i, part := range parts {
		if text, ok := part.(*value.String); ok {
			if i == len(parts)-1 {
				text = text.Slice(0, len(strings.TrimSuffix(strings.TrimSuffix(text.Text, "\n"), "\r")))
			}
			var err error
			if part, err = in.text(text); err != nil || len(parts) == 1 {
				return part, err
			}
		}
		out.Write(part)
	}
	return out.Value(), nil
}

// openedText is a string in which each ENC[] is replaced by its plaintext or by a hole.
type openedText struct {
	text value.Value
	// wrongKey says that a key was given, and does not open some PKCS7 value.
	wrongKey bool
}

func (d *Data) open(s *value.String) (opened openedText) {
	var out value.Builder
	at := 0
	for _, match := range encrypted().FindAllStringSubmatchIndex(s.Text, -1) {
		writeSlice(&out, s, at, match[0])
		at = match[1]
		isPKCS7 := match[2] < 0 || strings.EqualFold(s.Text[match[2]:match[3]], "PKCS7")
		ciphertext := strings.Join(strings.Fields(s.Text[match[4]:match[5]]), "")
		cause := noEyamlKey
		if key := d.options.EyamlKey; key != nil {
			if plain := key.decrypt(ciphertext); plain != nil {
				out.WriteString(plain)
				continue
			}
			cause = otherEyamlKey
			opened.wrongKey = opened.wrongKey || isPKCS7
		}
		out.WriteUnknown(value.NewUnknown(cause, "eyaml", value.Str(ciphertext)))
	}
	writeSlice(&out, s, at, len(s.Text))
	opened.text = out.Value()
	return opened
}
