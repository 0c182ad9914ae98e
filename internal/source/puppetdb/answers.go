package puppetdb

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/snapshot"
)

// The code that asks is not trusted, and the server is production's.
const (
	mostQueries     = 20_000
	mostAnswerBytes = 1 << 30
)

// Answers serves puppetdb_query. Each query is asked once, so all nodes and both revisions see the
// same fleet. It is safe for concurrent use.
type Answers struct {
	// Client is asked if it is set. Otherwise Recorded has all that is known.
	Client   *Client
	Recorded map[string][]byte

	mu    sync.Mutex
	known map[string]*answer
	size  int
	err   error
}

type answer struct {
	once sync.Once
	// reply is nil if it must not be recorded.
	reply []byte
	rows  value.Value
	err   error
}

// Query implements compiler.Options.Query.
func (a *Answers) Query(ctx context.Context, query value.Value) (value.Value, error) {
	key := snapshot.Key(encode(query))
	found, err := a.entry(key)
	if err != nil {
		return nil, err
	}
	found.once.Do(func() {
		found.reply, found.err = a.reply(ctx, key)
		if found.reply != nil {
			found.rows, found.err = datafile.DecodeJSON("the reply of PuppetDB", string(found.reply), datafile.Options{MarkSecrets: true})
		}
		if !value.HasSecret(query) {
			return
		}
		found.reply = nil
		if found.err != nil {
			found.err = errors.New("PuppetDB did not answer the query, which holds a secret")
		}
	})
	return found.rows, found.err
}

func (a *Answers) entry(key string) (*answer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.known == nil {
		a.known = map[string]*answer{}
	}
	if a.known[key] == nil && a.err == nil {
		a.known[key] = new(answer)
		if len(a.known) > mostQueries || a.size > mostAnswerBytes {
			a.err = fmt.Errorf("the code asks PuppetDB more than %d different queries, or for more than %d MiB; stub puppetdb_query in the settings", mostQueries, mostAnswerBytes>>20)
		}
	}
	return a.known[key], a.err
}

func (a *Answers) reply(ctx context.Context, query string) ([]byte, error) {
	if a.Client == nil {
		return a.Recorded[query], nil
	}
	reply, err := a.Client.Ask(ctx, []byte(query))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.size += len(reply)
	if _, refused := errors.AsType[*RefusedError](err); !refused && a.err == nil {
		a.err = err
	}
	return reply, err
}

// Err returns why a query went unanswered for a reason other than the code. A compile takes that
// for the node's own failure, so no result counts until this is checked.
func (a *Answers) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.err
}

// Asked reports whether the server was asked anything.
func (a *Answers) Asked() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Client != nil && len(a.known) > 0
}

// Replies returns what was answered, for a snapshot. No compile may be running.
func (a *Answers) Replies() map[string][]byte {
	replies := map[string][]byte{}
	for query, found := range a.known {
		if found.reply != nil {
			replies[query] = found.reply
		}
	}
	return replies
}
