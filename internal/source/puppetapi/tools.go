package puppetapi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"gopkg.in/ini.v1"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
)

// Tools says where Puppet and its client tools keep their configuration on this machine.
type Tools struct {
	// Home is the user's folder, or "".
	Home string
	// SystemDir holds the client tools' files for all users.
	SystemDir string
	// ConfDirs are the candidates for Puppet's confdir. The first with a puppet.conf is used.
	ConfDirs []string
	// SSLDir and Certname win over puppet.conf.
	SSLDir, Certname string
}

// UsualTools returns the places that Puppet's own packages, and Debian's, use.
func UsualTools(home string, getenv func(string) string) Tools {
	tools := Tools{Home: home, SystemDir: "/etc/puppetlabs/client-tools", ConfDirs: []string{"/etc/puppetlabs/puppet", "/etc/puppet"}}
	if runtime.GOOS == "windows" {
		root := filepath.Join(cmp.Or(getenv("ProgramData"), `C:\ProgramData`), "PuppetLabs")
		tools.SystemDir = filepath.Join(root, "client-tools")
		tools.ConfDirs = []string{filepath.Join(root, "puppet", "etc")}
	}
	if home != "" {
		tools.ConfDirs = append([]string{filepath.Join(home, ".puppetlabs", "etc", "puppet")}, tools.ConfDirs...)
	}
	return tools
}

// PuppetDB returns the first address that is configured, or "".
func (t Tools) PuppetDB() (string, error) {
	config, err := t.clientConfig("puppetdb.conf", "puppetdb")
	if err != nil {
		return "", err
	}
	var urls string
	if listed := catalog.Items(config.Field("server_urls")); len(listed) > 0 {
		urls = catalog.Word(listed[0])
	} else if urls, err = setting(filepath.Join(t.confDir(), "puppetdb.conf"), "server_urls"); err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(urls, ",")
	return strings.TrimSpace(first), nil
}

// Complete fills in what the given credentials leave open: from the client tools' puppetdb.conf, then
// with the user's token, then with the certificate of this machine's agent.
func (t Tools) Complete(given Credentials) (Credentials, error) {
	for _, find := range []func() (Credentials, error){t.ofPuppetDB, t.ofAccess, t.ofAgent} {
		if given.CACert != "" && given.identifies() {
			break
		}
		found, err := find()
		if err != nil {
			return given, err
		}
		given = given.Or(found)
	}
	return given, nil
}

func (t Tools) ofPuppetDB() (Credentials, error) {
	config, err := t.clientConfig("puppetdb.conf", "puppetdb")
	return Credentials{
		CACert: t.path(config, "cacert"), Cert: t.path(config, "cert"), Key: t.path(config, "key"), TokenFile: t.path(config, "token-file"),
	}, err
}

func (t Tools) ofAccess() (Credentials, error) {
	config, err := t.clientConfig("puppet-access.conf", "")
	token := t.path(config, "token-file")
	if token == "" && t.Home != "" {
		token = filepath.Join(t.Home, ".puppetlabs", "token")
	}
	return Credentials{CACert: t.path(config, "certificate-file"), TokenFile: ifThere(token)}, err
}

func (t Tools) ofAgent() (found Credentials, _ error) {
	conf := filepath.Join(t.confDir(), "puppet.conf")
	dir, dirErr := setting(conf, "ssldir")
	name, nameErr := setting(conf, "certname")
	if err := cmp.Or(dirErr, nameErr); err != nil {
		return found, err
	}
	usual := filepath.Join(t.confDir(), "ssl")
	if t.confDir() == "/etc/puppet" {
		usual = "/var/lib/puppet/ssl"
	}
	dir = strings.NewReplacer("$confdir", t.confDir(), "$vardir/ssl", usual).Replace(cmp.Or(t.SSLDir, dir, usual))
	found.CACert = ifThere(filepath.Join(dir, "certs", "ca.pem"))
	if name = cmp.Or(t.Certname, name, ownCertname(dir)); name != "" {
		found.Cert = filepath.Join(dir, "certs", name+".pem")
		found.Key = filepath.Join(dir, "private_keys", name+".pem")
	}
	if t.Certname == "" && ifThere(found.Key) == "" {
		found.Cert = ""
		found.Key = ""
	}
	return found, nil
}

// ownCertname finds the default certname, which is the machine's full name, without asking DNS.
func ownCertname(sslDir string) string {
	host, _ := os.Hostname()
	host = strings.ToLower(host)
	keys, _ := os.ReadDir(filepath.Join(sslDir, "private_keys"))
	for _, key := range keys {
		if strings.HasPrefix(key.Name(), host+".") || len(keys) == 1 {
			return strings.TrimSuffix(key.Name(), ".pem")
		}
	}
	return ""
}

func (t Tools) confDir() string {
	for _, dir := range t.ConfDirs {
		if ifThere(filepath.Join(dir, "puppet.conf")) != "" {
			return dir
		}
	}
	return t.ConfDirs[0]
}

// clientConfig returns a JSON file of the client tools, or a section of it, with the user's settings
// over the system's. It is never nil.
func (t Tools) clientConfig(file, section string) (*value.Hash, error) {
	names := []string{filepath.Join(t.SystemDir, file)}
	merged := value.EmptyHash
	if t.Home != "" {
		names = append(names, filepath.Join(t.Home, ".puppetlabs", "client-tools", file))
	}
	for _, name := range names {
		text, err := readText(name)
		if isAbsent(err) {
			continue
		} else if err != nil {
			return merged, err
		}
		document, err := datafile.DecodeJSON(name, text, datafile.Options{})
		if err != nil {
			return merged, fmt.Errorf("%w; fix that file, which is JSON", err)
		}
		config, ok := document.(*value.Hash)
		if ok && section != "" {
			config, ok = config.Field(section).(*value.Hash)
		}
		if ok {
			merged = merged.Merge(config)
		}
	}
	return merged, nil
}

func (t Tools) path(config *value.Hash, key string) string {
	name := catalog.Word(config.Field(key))
	if below, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(t.Home, below)
	}
	return name
}

// setting reads one of Puppet's INI files, as the agent would.
func setting(file, key string) (string, error) {
	config, err := ini.LoadSources(ini.LoadOptions{SkipUnrecognizableLines: true, KeyValueDelimiters: "="}, file)
	if isAbsent(err) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	in := func(section string) string { return config.Section(section).Key(key).Value() }
	return cmp.Or(in("agent"), in("main"), in(ini.DefaultSection)), nil
}

// isAbsent also holds for the files that are there for another user, such as root.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func ifThere(name string) string {
	if _, err := os.Stat(name); err != nil {
		return ""
	}
	return name
}
