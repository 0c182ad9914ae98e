package realpuppet

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
)

//go:embed driver.rb
var driver []byte

// Local is Puppet on this machine, in one process that stays warm. It starts with the first node.
type Local struct {
	// Ruby is an interpreter that can load Puppet.
	Ruby        string
	Environment *environment.Environment
	// Timeout bounds one compile.
	Timeout time.Duration

	mu       sync.Mutex
	dir      string
	process  *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
}

func (l *Local) String() string { return "the local Puppet" }

// Collects is false: it has no PuppetDB.
func (*Local) Collects() bool { return false }

// Compile implements Engine.
func (l *Local) Compile(ctx context.Context, node *inventory.Node) (*compiler.Result, error) {
	line, err := l.exchange(ctx, append(datafile.JSONWriter{ShowSecrets: true}.Append(nil, requestFor(node)), '\n'))
	if err != nil {
		// What it printed may hold a secret.
		return nil, fmt.Errorf("%s gave no catalog for %s (%w); see that `%s -rpuppet -e 'p Puppet.version'` works", l, node.Name, err, l.Ruby)
	}
	reply, err := datafile.DecodeJSON(l.String(), line, datafile.Options{MarkSecrets: true})
	if err != nil {
		return nil, err
	}
	if fields, ok := reply.(*value.Hash); ok && fields.Field("error") != nil {
		return Failure(catalog.Word(fields.Field("error")), node.Name, l.Environment.Name), nil
	}
	compiled, err := catjson.FromData(reply)
	return &compiler.Result{Catalog: compiled}, err
}

func requestFor(node *inventory.Node) value.Value {
	var classes, request value.HashBuilder
	for _, class := range node.Classes {
		classes.Set(value.Str(class.Name), cmp.Or(class.Parameters, value.EmptyHash))
	}
	request.Set(value.Str("name"), value.Str(node.Name))
	request.Set(value.Str("facts"), AgentFacts(node, value.Undef))
	request.Set(value.Str("trusted"), AgentTrusted(node))
	request.Set(value.Str("classes"), classes.Hash())
	request.Set(value.Str("parameters"), cmp.Or(node.Parameters, value.EmptyHash))
	return request.Hash()
}

func (l *Local) exchange(ctx context.Context, request []byte) (reply string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.process == nil {
		if err := l.start(); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.Timeout, fmt.Errorf("no answer in %s, which --timeout sets", l.Timeout))
	defer cancel()
	process := l.process.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })() // it may have ended already
	if _, err = l.requests.Write(request); err == nil {
		reply, err = l.replies.ReadString('\n')
	}
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), errors.New("Ruby ended"))
	}
	return reply, nil
}

func (l *Local) start() (err error) {
	if l.dir == "" {
		l.dir, err = os.MkdirTemp("", "puppet-impact-")
		if err != nil {
			return err
		}
	}
	settings, err := deploy(l.Environment, l.dir)
	if err != nil {
		return err
	}
	script := filepath.Join(l.dir, "driver.rb")
	if err := os.WriteFile(script, driver, 0o600); err != nil {
		return err
	}
	process := exec.Command(l.Ruby, append([]string{script}, settings...)...)
	l.requests, err = process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	l.process = process
	l.replies = bufio.NewReader(replies)
	return nil
}

// Close ends the process and removes the copy of the code.
func (l *Local) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.process != nil {
		// Both fail for a process that is killed, which is the intent.
		_, _ = l.process.Process.Kill(), l.process.Wait()
	}
	return os.RemoveAll(l.dir)
}
