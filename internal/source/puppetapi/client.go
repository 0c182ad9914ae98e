// Package puppetapi carries requests to Puppet's services: credentials, time-outs and retries.
package puppetapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-retryablehttp"
)

// The defaults of Options, for a command's flags.
const (
	DefaultTimeout = 90 * time.Second
	DefaultRetries = 3
)

const (
	// Puppet Server's Retry-After is random, up to half an hour, and meant to spread out agents.
	longestWait = 30 * time.Second
	largestBody = 1 << 30
)

// Service is one kind of server.
type Service struct {
	Name string
	Port int
	// Forbidden says how to be let in.
	Forbidden string
	// Final reports whether an error reply is the service's answer, which another attempt would repeat.
	// It can be nil.
	Final func(status int, body string) bool
}

// Options say how to reach a server.
type Options struct {
	Credentials
	// Timeout bounds one attempt, to the last byte of the reply.
	Timeout time.Duration
	// Retries is how often a request is repeated after a failure that may pass.
	Retries int
}

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	service Service
	base    *url.URL
	token   string
	http    *retryablehttp.Client
}

// Reply is a complete answer.
type Reply struct {
	Header http.Header
	// Body is well-formed JSON.
	Body []byte
}

// StatusError is a reply other than 200.
type StatusError struct {
	Status int
	// Body can quote the request, and so is not part of the message.
	Body string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.Status, http.StatusText(e.Status))
}

var errCutShort = errors.New("its reply is cut short, or is not JSON")

// New returns a client for a URL, or for HOST[:PORT] over TLS. It does not connect yet.
func New(service Service, address string, options Options) (*Client, error) {
	base, err := parseAddress(service, address)
	if err != nil {
		return nil, err
	}
	c := &Client{service: service, base: base, http: retryablehttp.NewClient()}
	// A plain port needs no credentials, and must not be sent any.
	if base.Scheme == "https" {
		transport := c.http.HTTPClient.Transport.(*http.Transport)
		transport.TLSClientConfig, c.token, err = options.load(base.Hostname())
		if err != nil {
			return nil, err
		}
	}
	c.http.Logger = nil
	c.http.RetryMax = options.Retries
	c.http.RetryWaitMin = 250 * time.Millisecond
	c.http.HTTPClient.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	c.http.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http.CheckRetry = c.mayPass
	c.http.ErrorHandler = retryablehttp.PassthroughErrorHandler
	c.http.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return min(longestWait, retryablehttp.DefaultBackoff(least, most, attempt, response))
	}
	return c, nil
}

func parseAddress(service Service, address string) (*url.URL, error) {
	bare := !strings.Contains(address, "://")
	if bare {
		address = "https://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.User != nil || base.RawQuery != "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("write the address of %s as https://HOST:%d, without a user or a query", service.Name, service.Port)
	}
	if bare && base.Port() == "" {
		base.Host = net.JoinHostPort(base.Hostname(), strconv.Itoa(service.Port))
	}
	return base, nil
}

// String names the server for people.
func (c *Client) String() string { return c.service.Name + " at " + c.base.Host }

// Post sends a JSON body. An error other than the context's names the server, and may wrap a *StatusError.
func (c *Client) Post(ctx context.Context, path string, body []byte) (*Reply, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath(path).String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if c.token != "" {
		request.Header.Set("X-Authentication", c.token)
	}
	// The body is read within the attempt, so a connection that breaks halfway is tried again.
	var reply *Reply
	request.SetResponseHandler(func(response *http.Response) (err error) {
		reply, err = read(response)
		return err
	})
	response, err := c.http.Do(request)
	if response != nil {
		response.Body.Close()
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, c.explain(err)
	}
	return reply, nil
}

func read(response *http.Response) (*Reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, largestBody))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &StatusError{response.StatusCode, strings.TrimSpace(string(body))}
	case isTimeout(err):
		return nil, err
	case err != nil || !jsontext.Value(body).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)):
		return nil, errCutShort
	}
	return &Reply{response.Header, body}, nil
}

// mayPass is the retry policy. It is asked once for the headers, and again if reading the body fails.
func (c *Client) mayPass(ctx context.Context, _ *http.Response, err error) (bool, error) {
	if err == nil || ctx.Err() != nil {
		return false, ctx.Err()
	}
	if refused, ok := errors.AsType[*StatusError](err); ok {
		final := c.service.Final != nil && c.service.Final(refused.Status, refused.Body)
		return !final && (refused.Status >= http.StatusInternalServerError || refused.Status == http.StatusTooManyRequests), err
	}
	return !isDistrusted(err) && !isTurnedAway(err), err
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

func isDistrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// isTurnedAway recognises a TLS alert from the server.
func isTurnedAway(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}

func (c *Client) explain(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	refused, answered := errors.AsType[*StatusError](err)
	remedy := "check the address, and that the server is up and accepts this client's certificate"
	switch {
	case answered && refused.Status == http.StatusUnauthorized:
		remedy = "get a new token with `puppet access login`, or give a certificate with --cert and --key"
	case answered && refused.Status == http.StatusForbidden:
		remedy = c.service.Forbidden
	case answered && refused.Status >= http.StatusInternalServerError, errors.Is(err, errCutShort):
		remedy = "see the server's log, or allow more --retries"
	case answered:
		remedy = "check that the address is that of " + c.service.Name
	case isTimeout(err):
		err = fmt.Errorf("no complete answer in %s", c.http.HTTPClient.Timeout)
		remedy = "check the address, or raise --timeout"
	case isDistrusted(err):
		remedy = "name the CA that signed the server's certificate with --cacert, and use a host name that the certificate has"
	case isTurnedAway(err):
		err = fmt.Errorf("it refused the client's certificate (%w)", err)
		remedy = "give one that the server's CA signed, with --cert and --key"
	}
	return fmt.Errorf("%s: %w; %s", c, err, remedy)
}
