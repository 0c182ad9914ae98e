package modcache

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-retryablehttp"
)

// PublicForge is the Forge that is used unless the user names another.
const PublicForge = "https://forgeapi.puppet.com"

const maxDownload = 256 << 20

// Forge is a client of version 3 of the Forge's API.
type Forge struct {
	base *url.URL
	// authorization is the value of the header of that name, or "".
	authorization string
	client        *retryablehttp.Client
}

// NewForge returns a client of the Forge at an address. token may be "", a bare token, or one with its
// scheme, such as the "Bearer TOKEN" of r10k's settings.
func NewForge(address, token string) (*Forge, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("the address of the Forge must start with https:// or http://")
	}
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = 3
	client.RetryWaitMin = 200 * time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.HTTPClient.Timeout = 2 * time.Minute
	token = strings.TrimSpace(token)
	if token != "" && !strings.Contains(token, " ") {
		token = "Bearer " + token
	}
	return &Forge{base, token, client}, nil
}

type release struct {
	Version string `json:"version"`
	FileURI string `json:"file_uri"`
	SHA256  string `json:"file_sha256"`
	MD5     string `json:"file_md5"`
}

func (f *Forge) fetch(ctx context.Context, cache Cache, want Want) (version string, err error) {
	found, err := f.release(ctx, want)
	if err != nil {
		return "", err
	}
	file, err := f.locate(found.FileURI)
	if err != nil {
		return "", err
	}
	archive, err := f.get(ctx, file)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(archive)
	got := hex.EncodeToString(sum[:])
	if found.SHA256 == "" {
		// Private Forges and old releases have no better one.
		got = fmt.Sprintf("%x", md5.Sum(archive))
	}
	if !strings.EqualFold(got, cmp.Or(found.SHA256, found.MD5)) {
		return "", errors.New("the download does not match a checksum from the Forge; try again, and if it stays so, distrust that Forge")
	}
	name := fmt.Sprintf("%s-%x", strings.ToLower(want.Origin), sum[:12])
	return found.Version, cache.store(want, name, func(w *treeWriter) error {
		if err := unpack(archive, w); err != nil {
			return fmt.Errorf("the release cannot be unpacked: %w; pin another", err)
		}
		return nil
	})
}

func (f *Forge) release(ctx context.Context, want Want) (release, error) {
	var reply struct {
		release
		Current release `json:"current_release"`
	}
	endpoint := "releases"
	slug := want.Origin + "-" + want.Version
	if want.Version == "" {
		endpoint = "modules"
		slug = want.Origin
	}
	body, err := f.get(ctx, f.base.JoinPath("v3", endpoint, slug))
	if err != nil {
		return release{}, err
	}
	if json.Unmarshal(body, &reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return release{}, fmt.Errorf("%s does not answer as a Forge does; check --forge", f.base.Host)
	}
	return cmp.Or(reply.Current, reply.release), nil
}

// locate returns where a file_uri leads. As for r10k, it is a whole address or a path below the Forge's.
func (f *Forge) locate(fileURI string) (*url.URL, error) {
	file, err := url.Parse(fileURI)
	if err != nil || file.Path == "" {
		return nil, errors.New("the Forge names no file for this release; check --forge")
	}
	if prefix := strings.TrimSuffix(f.base.Path, "/") + "/"; file.Host != "" || strings.HasPrefix(file.Path, prefix) {
		return f.base.ResolveReference(file), nil
	}
	address := f.base.JoinPath(file.EscapedPath())
	address.RawQuery = file.RawQuery
	return address, nil
}

func (f *Forge) get(ctx context.Context, address *url.URL) ([]byte, error) {
	name := path.Base(address.Path)
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "puppet-impact")
	// A reply must not be able to send the token to another host.
	if f.authorization != "" && address.Scheme == f.base.Scheme && address.Host == f.base.Host {
		request.Header.Set("Authorization", f.authorization)
	}
	response, err := f.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check the network, or name a mirror with --forge", err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s has no %s; check the name and the version", address.Host, name)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s refuses access to %s; set PUPPET_FORGE_TOKEN", address.Host, name)
	default:
		return nil, fmt.Errorf("%s answers with status %d; try again later", address.Host, response.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDownload))
	if err != nil {
		return nil, fmt.Errorf("downloading %s: %w; try again", name, err)
	}
	return body, nil
}

// unpack writes the files below the one folder at the top of a release. Like r10k, it skips links.
func unpack(data []byte, w *treeWriter) error {
	inflated, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for archive := tar.NewReader(io.LimitReader(inflated, 2*maxModuleSize)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, name, below := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/"); below && header.Typeflag == tar.TypeReg {
			if err := w.file(name, archive); err != nil {
				return err
			}
		}
	}
}
