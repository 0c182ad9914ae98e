package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"puppet-impact/analyzers/style"
	"puppet-impact/internal/base/parallel"
)

// systemRC is the first of puppet-lint's files of flags.
const systemRC = "/etc/puppet-lint.rc"

// styleCmd is one run of the style command.
type styleCmd struct {
	*command
	config style.Config

	noConfig, listChecks, showVersion, showHelp bool
}

// styledFile is the result for one file.
type styledFile struct {
	// path is as the user gave it, and fullPath is absolute.
	path, fullPath string
	text           string
	problems       []style.Problem
}

func (c *command) styleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "style [PATH...]",
		Short: "Run puppet-lint's checks, with its flags and settings",
		Long: `Checks manifests as puppet-lint does, and takes its flags, also abbreviated.
--no-NAME-check turns a check off, and --NAME-check turns one on.

Settings come from .puppet-lint.rc and from the Rakefile, which is read and never run.
Without a PATH, it checks what "rake lint" would.`,
		Example: `  puppet-impact style manifests site-modules
  puppet-impact style --only-checks legacy_facts --fail-on-warnings .
  puppet-impact style --fix manifests/site.pp`,
		// The flags are puppet-lint's, and so are the rules for reading them.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			run := &styleCmd{command: c}
			paths, err := run.configure(args)
			switch {
			case err != nil:
				return run.refuse(err)
			case run.showHelp:
				return cmd.Help()
			}
			return run.run(cmd.Context(), paths)
		},
	}
	(&styleCmd{command: c}).addFlags(cmd.Flags())
	return cmd
}

func (s *styleCmd) addFlags(flags *pflag.FlagSet) {
	s.config.AddFlags(flags, s.readText)
	flags.BoolVar(&s.noConfig, "no-config", false, "read neither .puppet-lint.rc nor the Rakefile")
	flags.BoolVar(&s.listChecks, "list-checks", false, "list the names of the checks")
	flags.BoolVar(&s.showVersion, "version", false, "show the version")
}

// refuse ends the run as puppet-lint does for a bad command line, with the exit status 1.
func (s *styleCmd) refuse(err error) error {
	s.tell("%v; see `puppet-impact style --help`", err)
	return errFailed
}

func (c *command) readText(name string) (string, error) {
	data, err := os.ReadFile(c.local(name))
	return string(data), err
}

// configure reads the files of settings, then the command line, which wins. It returns the paths.
func (s *styleCmd) configure(args []string) ([]string, error) {
	// A first reading finds -C and --no-config, which decide what files there are to read.
	paths, err := s.parse(args)
	if err != nil || s.noConfig || s.showHelp {
		return paths, err
	}
	s.config = style.Config{}
	files := []string{systemRC}
	if home := s.getenv("HOME"); home != "" {
		files = append(files, filepath.Join(home, style.RCFile))
	}
	for _, name := range files {
		if err := s.config.ReadRC(name, s.readText); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	usesLint, err := s.config.ReadRepo(s.readText)
	if err != nil {
		return nil, err
	}
	if _, err := s.parse(args); err != nil || len(paths) > 0 || !usesLint {
		return paths, err
	}
	return s.rakeTaskFiles()
}

func (s *styleCmd) parse(args []string) ([]string, error) {
	flags := pflag.NewFlagSet("style", pflag.ContinueOnError)
	s.addFlags(flags)
	flags.StringVarP(&s.options.Dir, "directory", "C", s.options.Dir, "")
	flags.StringVarP(&s.output, "output", "o", s.output, "")
	flags.StringVar(&s.format, "format", s.format, "")
	flags.IntVar(&s.jobs, "jobs", s.jobs, "")
	flags.BoolVarP(&s.showHelp, "help", "h", false, "")
	err := s.config.Parse(flags, args)
	s.jobs = max(s.jobs, 0)
	return flags.Args(), err
}

// rakeTaskFiles returns the files that "rake lint" would check.
func (s *styleCmd) rakeTaskFiles() ([]string, error) {
	for _, library := range s.config.Presets {
		s.tell("Rakefile: the settings that %s gives to puppet-lint were not read; put those that you want in %s", library, style.RCFile)
	}
	patterns := s.config.Patterns
	if len(patterns) == 0 {
		patterns = []string{"**/*.pp"}
	}
	s.config.WithFilename = true
	var paths []string
	for _, pattern := range patterns {
		found, err := doublestar.Glob(os.DirFS(s.local(".")), strings.TrimPrefix(pattern, "./"),
			doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
		if err != nil {
			return nil, fmt.Errorf("Rakefile: the pattern %s: %w", pattern, err)
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func (s *styleCmd) run(ctx context.Context, paths []string) error {
	switch {
	case s.showVersion:
		_, err := fmt.Fprintln(s.stdout, "puppet-impact", version())
		return err
	case s.listChecks:
		for _, check := range style.All() {
			fmt.Fprintln(s.stdout, check.Name)
		}
		return nil
	case len(paths) == 0:
		return s.refuse(errors.New("no file specified"))
	}
	names, err := s.filesIn(paths, func(name string) bool { return filepath.Ext(name) == ".pp" || style.IsYAML(name) })
	if err != nil {
		return s.refuse(err)
	}
	s.config.WithFilename = s.config.WithFilename || len(names) > 1
	names = slices.DeleteFunc(names, func(name string) bool { return s.config.Ignores(filepath.ToSlash(name)) })
	line, err := parseLogFormat(cmp.Or(s.config.LogFormat, defaultLogFormat(s.config.WithFilename)))
	if err != nil {
		return s.refuse(err)
	}
	for _, note := range s.config.Notes {
		s.tell("%s", note)
	}

	files := make([]styledFile, len(names))
	err = parallel.Each(ctx, s.jobs, len(names), func(_ context.Context, i int) (err error) {
		files[i], err = s.check(names[i])
		return err
	})
	if err != nil {
		return err
	}
	for i := range files {
		s.tellSyntaxErrors(&files[i])
	}
	if err := s.writeResults(ctx, files, line); err != nil {
		return err
	}
	if slices.ContainsFunc(files, s.fails) {
		return errFailed
	}
	return nil
}

// check lints one file, and with --fix edits it.
func (s *styleCmd) check(name string) (styledFile, error) {
	text, err := s.readText(name)
	if err != nil {
		return styledFile{}, err
	}
	fullPath, err := filepath.Abs(s.local(name))
	if err != nil {
		return styledFile{}, err
	}
	result := styledFile{path: name, fullPath: fullPath, text: text}
	file := style.File{Path: filepath.ToSlash(fullPath), Text: text}
	if !s.config.Fix {
		result.problems = style.Lint(file, &s.config)
		return result, nil
	}
	fixed, problems := style.Fix(file, &s.config)
	result.problems = problems
	return result, rewrite(fullPath, text, fixed)
}

// tellSyntaxErrors moves the errors that puppet-lint would not notice from a file's findings to standard error.
func (s *styleCmd) tellSyntaxErrors(file *styledFile) {
	for _, p := range file.problems {
		if p.Advisory {
			s.tell("%s:%d:%d: %s; the code there was not checked, and the file cannot be fixed", file.path, p.Line, p.Column, p.Message)
		}
	}
	file.problems = slices.DeleteFunc(file.problems, func(p style.Problem) bool { return p.Advisory })
}

func (s *styleCmd) fails(file styledFile) bool {
	return slices.ContainsFunc(file.problems, func(p style.Problem) bool {
		return !p.Ignored && !p.Fixed && (p.Check.IsError || s.config.FailOnWarnings)
	})
}
