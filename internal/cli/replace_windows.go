package cli

import (
	"context"
	"io"
	"io/fs"
)

// replace writes in place, since Windows has no atomic rename.
func replace(_ context.Context, name string, mode fs.FileMode, render func(io.Writer) error) error {
	return overwrite(name, mode, render)
}
