package puppettest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Authority is one self-signed certificate that serves as the CA's, the server's and the client's.
type Authority struct {
	// Cert and Key are its files.
	Cert, Key string
	pair      tls.Certificate
}

// NewAuthority writes NAME.pem and NAME.key into a folder.
func NewAuthority(dir, name string) (*Authority, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	template.Subject.CommonName = name
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	a := &Authority{Cert: filepath.Join(dir, name+".pem"), Key: filepath.Join(dir, name+".key")}
	if err := errors.Join(certErr, keyErr,
		os.WriteFile(a.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(a.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)); err != nil {
		return nil, err
	}
	a.pair, err = tls.LoadX509KeyPair(a.Cert, a.Key)
	return a, err
}
