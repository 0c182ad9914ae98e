package cli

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

	"puppet-impact/internal/source/gitfs"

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
		return renderTo(c.stdout, "the result", render)
	}
	return renderFile(ctx, c.local(file), mode, render)
}

// renderTo tells a failure to write apart from one of render's own.
func renderTo(out io.Writer, what string, render func(io.Writer) error) error {
	buffered := bufio.NewWriter(out)
	err := render(buffered)
	if unwritten := buffered.Flush(); unwritten != nil {
		return cannotWrite(what, unwritten)
	}
	return err
}

func cannotWrite(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", what, err)
}

func makeFolder(name string) error {
	if err := gitfs.CheckLinks(name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o700)
}

func writeFile(name string, data []byte, mode fs.FileMode) error {
	return renderFile(context.Background(), name, mode, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

func renderFile(ctx context.Context, name string, mode fs.FileMode, render func(io.Writer) error) error {
	if err := gitfs.CheckLinks(name); err != nil {
		return err
	}
	switch info, err := os.Lstat(name); {
	case err != nil:
	case !info.Mode().IsRegular():
		// Renaming over /dev/stdout or a pipe would replace it.
		return overwrite(name, mode, render)
	case info.Mode().Perm()&^mode != 0 && mode == privateFile:
		// The new file would inherit the old one's wider mode.
		if err := os.Chmod(name, mode); err != nil {
			return err
		}
	}
	return replace(ctx, name, mode, render)
}

// overwrite touches the file only once there is a whole result to put in it.
func overwrite(name string, mode fs.FileMode, render func(io.Writer) error) error {
	var result bytes.Buffer
	if err := render(&result); err != nil {
		return err
	}
	return cannotWrite(name, os.WriteFile(name, result.Bytes(), mode))
}

func (c *command) isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.getenv("TERM") != "dumb"
}
