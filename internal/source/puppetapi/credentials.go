package puppetapi

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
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

func (c Credentials) load() (config *tls.Config, token string, err error) {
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
