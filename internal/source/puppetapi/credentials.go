package puppetapi

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"puppet-impact/internal/puppet/datafile"
)

// Credentials are local files. Without CACert the system's authorities are trusted.
type Credentials struct {
	CACert, Cert, Key string
	// TokenFile holds a token of Puppet Enterprise. It is unused beside a certificate, since a revoked
	// token would get that refused too.
	TokenFile string
}

// Or fills in what c leaves open. Who the client is comes wholly from one of the two.
func (c Credentials) Or(other Credentials) Credentials {
	other.CACert = cmp.Or(c.CACert, other.CACert)
	if c.identifies() {
		other.Cert = c.Cert
		other.Key = c.Key
		other.TokenFile = c.TokenFile
	}
	return other
}

func (c Credentials) identifies() bool { return c.Cert != "" || c.Key != "" || c.TokenFile != "" }

func (c Credentials) load(host string) (config *tls.Config, token string, err error) {
	config = &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CACert != "" {
		authorities, err := readText(c.CACert)
		if err != nil {
			return nil, "", fmt.Errorf("the CA's certificate: %w; name it with --cacert", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, "", fmt.Errorf("%s holds no certificate in PEM; give --cacert the ca.pem of Puppet's ssldir", c.CACert)
		}
		// Go's own check knows no common names, so verifyServer takes its place.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyServer(state.PeerCertificates, config.RootCAs, cmp.Or(state.ServerName, host))
		}
	}
	switch {
	case (c.Cert == "") != (c.Key == ""):
		return nil, "", errors.New("a certificate needs its key, so give both --cert and --key")
	case c.Cert != "":
		pair, err := c.keyPair()
		if err != nil {
			return nil, "", fmt.Errorf("the client's certificate %s and its key: %w; check --cert and --key", c.Cert, err)
		}
		// Go would hold back a certificate from another CA, and the server's refusal would not say why.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	case c.TokenFile != "":
		text, err := readText(c.TokenFile)
		if err != nil {
			return nil, "", fmt.Errorf("the token: %w; get one with `puppet access login`", err)
		}
		words := strings.Fields(text)
		if len(words) != 1 {
			return nil, "", fmt.Errorf("%s must hold a token and nothing else; get one with `puppet access login`", c.TokenFile)
		}
		token = words[0]
	}
	return config, token, nil
}

// verifyServer checks a server's chain as Puppet's own clients do. A certificate without alternative names,
// as Puppet's CA used to sign them, is for the host in its common name.
func verifyServer(chain []*x509.Certificate, roots *x509.CertPool, host string) error {
	leaf := *chain[0]
	if len(leaf.DNSNames) == 0 && len(leaf.IPAddresses) == 0 {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
		if address := net.ParseIP(leaf.Subject.CommonName); address != nil {
			leaf.IPAddresses = []net.IP{address}
		}
	}
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := chain[0].Verify(options)
	if err == nil {
		err = leaf.VerifyHostname(host)
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

func (c Credentials) keyPair() (tls.Certificate, error) {
	cert, certErr := readText(c.Cert)
	key, keyErr := readText(c.Key)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair([]byte(cert), []byte(key))
}

func readText(name string) (string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	return datafile.Text(data)
}
