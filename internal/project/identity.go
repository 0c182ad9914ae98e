package project

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/go-json-experiment/json"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

// setup is all that a side's environment and compiler are made from, apart from the files. It holds those
// structs whole, so an option that is added to one of them is part of the key without more ado.
type setup struct {
	Dir     string
	Config  environment.Config
	Access  files.Access
	Options compiler.Options
	// Settings is the text of the settings, which also decide what is kept of a compile.
	Settings string
	// InPlace are the modules that are read where they lie. A trace holds the paths that were read, and
	// those of a module change when its pin does.
	InPlace []string
}

// Setup spells all that a compile on a side depends on, apart from the node and the files that it reads.
// A kept trace is valid only for the same text, which may hold secrets. localFiles count by their content.
func (w *Workspace) Setup(side *Side) (text string, localFiles []string) {
	if key := w.builder.options.EyamlKey; key != "" {
		localFiles = append(localFiles, w.Local(key))
	}
	key := setup{w.Dir, side.Environment.Config, side.Layout.Access, side.CompilerOptions, w.builder.settings.source, side.installed.ReadInPlace()}
	spelled, err := json.Marshal(key, json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true), json.WithMarshalers(setupMarshalers()))
	if err != nil {
		// An option that JSON cannot hold, such as a function, has no place in the key yet. Text that no
		// other run has turns the cache off, and a test fails.
		return rand.Text(), localFiles
	}
	return string(spelled), localFiles
}

// setupMarshalers spell the options that are not plain data.
func setupMarshalers() *json.Marshalers {
	leftOut := []byte("null")
	return json.JoinMarshalers(
		json.MarshalFunc(func(v value.Value) ([]byte, error) {
			return json.Marshal(fmt.Sprint(value.NewFingerprinter(value.Digest{}).Value(v).Sum()))
		}),
		// A recorder only watches.
		json.MarshalFunc(func(*coverage.Recorder) ([]byte, error) { return leftOut, nil }),
		// The key's file is among the local files.
		json.MarshalFunc(func(*hierasim.EyamlKey) ([]byte, error) { return leftOut, nil }),
		// The answers of a snapshot are part of each node's identity, and nothing is kept of a run that asks PuppetDB.
		json.MarshalFunc(func(func(context.Context, value.Value) (value.Value, error)) ([]byte, error) { return leftOut, nil }),
	)
}
