// Package deploy holds the rules about what a repo deploys: its Puppetfile, its modules' metadata, and files that must not be in it.
package deploy

import (
	"errors"
	"io/fs"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{malformed, metadata, duplicate, unpinned, g10kOnly, stateFile}

// load returns the Puppetfile as far as it can be read, and the problem that stopped that. Either may be nil.
func load(pass *analyzers.Pass) (*puppetfile.File, *puppetfile.Error) {
	file, err := puppetfile.Parser.Load(pass.Env.Tree, nil, pass.Env.PuppetfilePath())
	problem, isFault := errors.AsType[*puppetfile.Error](err)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && (!isFault || problem.Unsupported || pass.UsesLibrarian()) {
		pass.Note("not checked: " + err.Error())
		return file, nil
	}
	return file, problem
}

// isLocked reports whether librarian-puppet, which takes ranges of versions, has pinned them in its own file.
func isLocked(pass *analyzers.Pass) bool {
	return pass.Env.Tree.IsFile(trace.Untracked, pass.Env.PuppetfilePath()+".lock")
}

func atLine(pass *analyzers.Pass, line int) analyzers.Range {
	return pass.AtLine(pass.Env.PuppetfilePath(), max(line, 1), 1)
}
