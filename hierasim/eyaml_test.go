package hierasim

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"testing"

	"github.com/smallstep/pkcs7"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// newEyamlKey returns a key, and what encrypts for it as eyaml does.
func newEyamlKey(t *testing.T) (*EyamlKey, func(string) string) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	check(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	check(err)
	certificate, err := x509.ParseCertificate(der)
	check(err)
	key, err := ParseEyamlKey(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
	check(err)
	pkcs7.ContentEncryptionAlgorithm = pkcs7.EncryptionAlgorithmAES256CBC
	return key, func(text string) string {
		message, err := pkcs7.Encrypt([]byte(text), []*x509.Certificate{certificate})
		check(err)
		return base64.StdEncoding.EncodeToString(message)
	}
}

func TestEyaml(t *testing.T) {
	key, encrypt := newEyamlKey(t)
	otherKey, _ := newEyamlKey(t)
	ciphertext := encrypt("canary")
	archive := "-- hiera.yaml --\nversion: 5\nhierarchy: [{name: a, lookup_key: eyaml_lookup_key, path: a.eyaml}]\n-- data/a.eyaml --\n" +
		"whole: ENC[PKCS7," + ciphertext + "]\n" +
		"folded: >\n  ENC[PKCS7," + ciphertext[:60] + "\n  " + ciphertext[60:] + "]\n" +
		"inside: ['%{user}:ENC[PKCS7," + ciphertext + "]@host']\n" +
		"changed: ENC[PKCS7," + encrypt("other") + "]\n"
	scope := variables{"user": value.Str("ann")}
	for name, key := range map[string]*EyamlKey{"right": key, "wrong": otherKey, "none": nil} {
		s := newData(t, archive, Layout{}, Options{EyamlKey: key}).Session(trace.Untracked, nil)
		get := func(name string) value.Value {
			answer, _ := s.Lookup(scope, s.data.Key(name), Request{})
			return answer.Value
		}
		if name == "wrong" {
			expect(t, s, scope, "whole", "data/a.eyaml:1: "+ErrWrongEyamlKey.Error())
			continue
		}
		hidden := "(unknown: an eyaml value)"
		if name == "right" {
			hidden = value.Mask
			if !value.Identical(get("whole"), value.Str("canary")) {
				t.Errorf("got %s", value.Inspect(get("whole")))
			}
		}
		expect(t, s, scope, "whole", hidden, "inside", "ann:"+hidden+"@host")
		if !value.Identical(get("whole"), get("folded")) || value.Identical(get("whole"), get("changed")) {
			t.Errorf("with key %s, values must be equal exactly when their ciphertexts are", name)
		}
	}
}
