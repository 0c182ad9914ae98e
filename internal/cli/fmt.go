package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/puppet/format"
	"puppet-impact/internal/puppet/syntax"
)

// stdinPath is the argument that stands for standard input.
const stdinPath = "-"

// fmtCmd is one run of the fmt command.
type fmtCmd struct {
	*command
	check, diff bool
}

// formattedFile is the result for one file.
type formattedFile struct {
	name          string
	before, after string
	// refusal says why the file was left as it is.
	refusal error
}

func (c *command) fmtCommand() *cobra.Command {
	run := &fmtCmd{command: c}
	cmd := &cobra.Command{
		Use:   "fmt [PATH... | -]",
		Short: "Lay out manifests as Puppet's style guide does",
		Long: `Rewrites manifests and plans in one layout, that of Puppet's style guide. It never changes what they mean.

It takes files, folders, or - to filter standard input. Without a PATH it takes the current folder.
A file that does not parse is left as it is, and the exit status is 1.`,
		Example: `  puppet-impact fmt
  puppet-impact fmt --diff site-modules/profile
  puppet-impact fmt - < manifests/site.pp`,
		RunE: func(cmd *cobra.Command, paths []string) error { return run.run(cmd.Context(), paths) },
	}
	cmd.Flags().BoolVar(&run.check, "check", false, "write nothing; list the files that would change, and exit with 1 if there are any")
	cmd.Flags().BoolVar(&run.diff, "diff", false, "write nothing; show the changes, and exit with 1 if there are any")
	return cmd
}

func (f *fmtCmd) run(ctx context.Context, paths []string) error {
	names, err := f.manifests(paths)
	if err != nil {
		return err
	}
	failed := false
	err = f.write(ctx, publicFile, func(w io.Writer) error {
		formatOne := func(_ context.Context, i int) (formattedFile, error) { return f.format(names[i]) }
		return parallel.InOrder(ctx, f.jobs, len(names), formatOne, func(file formattedFile) error {
			failed = failed || file.refusal != nil || (f.check || f.diff) && file.after != file.before
			return f.finish(w, file)
		})
	})
	if err == nil && failed {
		return errFailed
	}
	return err
}

func (f *fmtCmd) manifests(paths []string) ([]string, error) {
	switch {
	case len(paths) == 0:
		paths = []string{"."}
	case len(paths) == 1 && paths[0] == stdinPath:
		return paths, nil
	case slices.Contains(paths, stdinPath):
		return nil, errors.New("give either - or paths, not both")
	}
	return f.filesIn(paths, func(name string) bool { return filepath.Ext(name) == ".pp" })
}

func (f *fmtCmd) format(name string) (formattedFile, error) {
	file := formattedFile{name: filepath.Clean(name)}
	var err error
	if name == stdinPath {
		var data []byte
		data, err = io.ReadAll(f.stdin)
		file.before = string(data)
	} else {
		file.before, err = f.readText(name)
	}
	if err != nil {
		return file, err
	}
	if name != stdinPath && filepath.Ext(name) != ".pp" {
		file.refusal = errors.New(file.name + " is not a manifest: its name does not end in .pp")
		return file, nil
	}
	file.after, file.refusal = format.Source(file.name, file.before)
	return file, nil
}

// finish writes a file, or what would become of it.
func (f *fmtCmd) finish(w io.Writer, file formattedFile) (err error) {
	switch {
	case syntax.Errors(file.refusal) != nil:
		for _, problem := range syntax.Errors(file.refusal) {
			f.tell("%v", problem)
		}
	case file.refusal != nil:
		f.tell("%v", file.refusal)
	case f.diff:
		name := filepath.ToSlash(file.name)
		diff := udiff.Unified("a/"+name, "b/"+name, file.before, file.after)
		if f.isTerminal(f.stdout) {
			diff = printable(diff)
		}
		_, err = io.WriteString(w, diff)
	case f.check:
		if file.after != file.before {
			_, err = io.WriteString(w, printable(file.name)+"\n")
		}
	case file.name == stdinPath:
		_, err = io.WriteString(w, file.after)
	default:
		err = rewrite(f.local(file.name), file.before, file.after)
	}
	return err
}
