// Package puppetdb reads from PuppetDB. It uses only the query API, which cannot change anything.
package puppetdb

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/puppetapi"
)

const (
	pageSize = 5000
	// listings is how often a list is started again because the fleet changed under it.
	listings = 3
)

var service = puppetapi.Service{
	Name: "PuppetDB", Port: 8081,
	Forbidden: "add the client's certname to PuppetDB's certificate-allowlist, or let the token's user view node data",
}

// Client reads one PuppetDB. It is safe for concurrent use.
type Client struct {
	api      *puppetapi.Client
	pageSize int
}

// New returns a client for a URL or for HOST[:PORT].
func New(address string, options puppetapi.Options) (*Client, error) {
	address = strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/pdb/query/v4")
	api, err := puppetapi.New(service, address, options)
	if err != nil {
		return nil, err
	}
	return &Client{api, pageSize}, nil
}

func (c *Client) String() string { return c.api.String() }

// RefusedError says that PuppetDB does not accept a query. Reason may quote the query.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return "PuppetDB refuses the query: " + e.Reason }

// Queries are built as data, in PuppetDB's AST, so no text from a user is ever parsed as a query.

func form(operator string, operands ...value.Value) value.Value {
	return value.NewArray(append([]value.Value{value.Str(operator)}, operands...)...)
}

func is(field string, v value.Value) value.Value { return form("=", value.Str(field), v) }

func extract(filter value.Value, fields ...string) value.Value {
	return form("extract", value.Strings(fields), filter)
}

func among(nodes []string) value.Value {
	return form("in", value.Str("certname"), form("array", value.Strings(nodes)))
}

var active = is("node_state", value.Str("active"))

func encode(v value.Value) jsontext.Value {
	return datafile.JSONWriter{ShowSecrets: true}.Append(nil, v)
}

type request struct {
	Query        jsontext.Value `json:"query"`
	OrderBy      []order        `json:"order_by,omitempty"`
	Limit        int            `json:"limit,omitzero"`
	Offset       int            `json:"offset,omitzero"`
	IncludeTotal bool           `json:"include_total,omitzero"`
}

type order struct {
	Field string `json:"field"`
}

// post returns the rows of one reply, and how many the query has in all if the server says so, or else -1.
func (c *Client) post(ctx context.Context, entity string, r request) (rows []jsontext.Value, total int, _ error) {
	body, err := json.Marshal(r)
	if err != nil {
		return nil, 0, err
	}
	reply, err := c.api.Post(ctx, "pdb/query/v4"+strings.TrimSuffix("/"+entity, "/"), body)
	if refused, ok := errors.AsType[*puppetapi.StatusError](err); ok && refused.Status == http.StatusBadRequest {
		return nil, 0, &RefusedError{refused.Body}
	} else if err != nil {
		return nil, 0, err
	}
	if json.Unmarshal(reply.Body, &rows) != nil || jsontext.Value(reply.Body).Kind() != '[' {
		return nil, 0, c.malformed(entity)
	}
	if total, err = strconv.Atoi(reply.Header.Get("X-Records")); err != nil {
		total = -1
	}
	return rows, total, nil
}

func (c *Client) malformed(what string) error {
	return fmt.Errorf("%s: its reply is not a list of %s; check that the address is that of PuppetDB", c, cmp.Or(what, "rows"))
}

// list returns all the rows of a query, which the fields put in a unique order.
func (c *Client) list(ctx context.Context, entity string, query value.Value, fields ...string) ([]jsontext.Value, error) {
	r := request{Query: encode(query), Limit: c.pageSize, IncludeTotal: true}
	for _, field := range fields {
		r.OrderBy = append(r.OrderBy, order{field})
	}
	for range listings {
		if rows, complete, err := c.pages(ctx, entity, r); complete || err != nil {
			return rows, err
		}
	}
	return nil, fmt.Errorf("%s: its list of %s was incomplete or kept changing, %d times over; try again, and see whether a proxy limits replies", c, entity, listings)
}

// pages has each page start with the last row of the one before. A row that came or went earlier in
// the list shifts that one, and would otherwise make another go missing.
func (c *Client) pages(ctx context.Context, entity string, r request) (all []jsontext.Value, complete bool, _ error) {
	for {
		rows, total, err := c.post(ctx, entity, r)
		if err != nil {
			return nil, false, err
		}
		fresh := rows
		if len(all) > 0 {
			if len(rows) == 0 || !bytes.Equal(rows[0], all[len(all)-1]) {
				return nil, false, nil
			}
			fresh = rows[1:]
		}
		all = append(all, fresh...)
		// Without a total, only a page with nothing new proves the end: a short one may have been capped.
		if len(all) == total || len(fresh) == 0 {
			return all, len(all) == total || total < 0, nil
		}
		r.Offset = len(all) - 1
	}
}

// Ask returns the reply to a query, in PQL or the AST, as puppetdb_query would get it.
func (c *Client) Ask(ctx context.Context, query jsontext.Value) ([]byte, error) {
	rows, _, err := c.post(ctx, "", request{Query: query})
	if err != nil {
		return nil, err
	}
	return json.Marshal(rows)
}

// Catalog returns the last catalog that was stored for an active node, or nil if there is none.
func (c *Client) Catalog(ctx context.Context, node string) (*catalog.Catalog, error) {
	rows, _, err := c.post(ctx, "catalogs", request{Query: encode(form("and", active, is("certname", value.Str(node))))})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return catjson.Unmarshal(fmt.Sprintf("%s, catalog of %s", c, node), rows[0])
}
