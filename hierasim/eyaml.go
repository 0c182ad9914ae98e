package hierasim

import (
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

// open returns nil if the key does not fit.
func (k *EyamlKey) open(ciphertext string) *value.String {
	return k.plaintexts.Get(trace.Untracked, ciphertext, func(*trace.Set) *value.String {
		der, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(ciphertext, "="))
		if err != nil {
			return nil
		}
		var outline envelope
		_, outlineErr := asn1.Unmarshal(der, &outline)
		message, err := pkcs7.Parse(der)
		if outlineErr != nil || err != nil {
			return nil
		}
		for _, recipient := range outline.Content.Recipients {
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
	}
	wrongEyamlKey = &value.Cause{
		Source: value.Outside, What: "an eyaml value", Why: "it is not PKCS7 for the private key that was given, or is damaged",
		Remedy: "pass the right key with --eyaml-key, or give the key a value under stubs.keys in the settings",
	}
)

// IsEncrypted reports whether a text holds an eyaml value.
func IsEncrypted(text string) bool {
	_, rest, ok := strings.Cut(text, "ENC[")
	line, _, _ := strings.Cut(rest, "\n")
	return ok && strings.Contains(line, "]")
}

// decrypt replaces each ENC[] in s by its plaintext or by a hole, drops a final newline and then interpolates.
func (in *interpolator) decrypt(s *value.String) (value.Value, error) {
	parts := []value.Value{s}
	if opened := in.data.opened.Get(trace.Untracked, s, func(*trace.Set) value.Value { return in.data.open(s) }); opened.Kind() == value.KindString {
		parts[0] = opened
	} else {
		parts = opened.(*value.Unknown).Parts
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

func (d *Data) open(s *value.String) value.Value {
	var out value.Builder
	at := 0
	for _, match := range encrypted().FindAllStringSubmatchIndex(s.Text, -1) {
		writeSlice(&out, s, at, match[0])
		at = match[1]
		ciphertext := strings.Join(strings.Fields(s.Text[match[4]:match[5]]), "")
		cause := noEyamlKey
		if key := d.options.EyamlKey; key != nil {
			if plain := key.open(ciphertext); plain != nil {
				out.WriteString(plain)
				continue
			}
			cause = wrongEyamlKey
		}
		out.WriteUnknown(value.NewUnknown(cause, "eyaml", value.Str(ciphertext)))
	}
	writeSlice(&out, s, at, len(s.Text))
	return out.Value()
}
