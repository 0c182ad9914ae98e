package change

import (
	"context"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
)

// preload reads and parses, on all cores, the files in the cached traces of some nodes. A compile meets its files one
// after another, and with only a node or two to compile, the other cores would wait for each.
func (c *checker) preload(ctx context.Context, nodes []*nodeResult) error {
	var reads trace.Set
	for _, n := range nodes {
		reads.AddAll(n.base.reads)
	}
	ids := reads.IDs()
	inputs := c.inputs().Inputs()
	return parallel.Each(ctx, c.Workers.Jobs, len(ids), func(_ context.Context, i int) error {
		parseInput(c.base.Environment, inputs[ids[i]])
		return nil
	})
}

// parseInput parses a file of code or data. It drops an error, which the compile will meet again.
func parseInput(env *environment.Environment, input trace.Input) {
	switch input.Kind {
	case trace.Manifest:
		parseFile(parsecache.PP, env, input)
	case trace.EPP:
		parseFile(parsecache.EPP, env, input)
	case trace.Ruby:
		parseFile(parsecache.Ruby, env, input)
	case trace.ERB:
		parseFile(parsecache.ERB, env, input)
	case trace.DataFile:
		parseFile(env.Server().Hiera(input.Path), env, input)
	}
}

func parseFile[T any](parser *files.Parser[T], env *environment.Environment, input trace.Input) {
	if blob, err := env.Tree.Read(trace.Untracked, input.Kind, input.Path); err == nil {
		_, _ = parser.Of(blob)
	}
}
