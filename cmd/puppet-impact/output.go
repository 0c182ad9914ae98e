package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"puppet-impact/internal/gitfs"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/term"
)

const (
	publicFile  fs.FileMode = 0o644
	privateFile fs.FileMode = 0o600
)

// tell writes a line to standard error. Text from the repo cannot drive the terminal through it.
func (c *command) tell(format string, args ...any) {
	fmt.Fprintln(c.stderr, "puppet-impact:", indented(fmt.Sprintf(format, args...), "  | "))
}

func indented(text, margin string) string {
	return strings.ReplaceAll(printable(text), "\n", "\n"+margin)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// write sends a command's result to standard output, or to the file of --output with the given mode.
// That file is replaced in one step, and only if render succeeds.
func (c *command) write(ctx context.Context, mode fs.FileMode, render func(io.Writer) error) error {
	return c.writeTo(ctx, c.output, mode, render)
}

func (c *command) writeTo(ctx context.Context, file string, mode fs.FileMode, render func(io.Writer) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if isStdout(file) {
		buffered := bufio.NewWriter(c.stdout)
		err := render(buffered)
		if unwritten := buffered.Flush(); unwritten != nil {
			return fmt.Errorf("cannot write the result: %w", unwritten)
		}
		return err
	}
	var result bytes.Buffer
	if err := render(&result); err != nil {
		return err
	}
	return writeFile(c.local(file), result.Bytes(), mode)
}

func makeFolder(name string) error {
	if err := gitfs.CheckLinks(name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o700)
}

func writeFile(name string, data []byte, mode fs.FileMode) error {
	if err := gitfs.CheckLinks(name); err != nil {
		return err
	}
	write := maybe.WriteFile
	switch info, err := os.Lstat(name); {
	case err != nil:
	case !info.Mode().IsRegular():
		// Renaming over /dev/stdout or a pipe would replace it.
		write = os.WriteFile
	case info.Mode().Perm()&^mode != 0 && mode == privateFile:
		// The new file would inherit the old one's wider mode.
		if err := os.Chmod(name, mode); err != nil {
			return err
		}
	}
	if err := write(name, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

func (c *command) isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.getenv("TERM") != "dumb"
}
