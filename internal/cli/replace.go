//go:build !windows

package cli

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/google/renameio/v2"
)

// replace renders into a new file and renames that into place, so a fleet's catalogs need not fit in memory.
func replace(ctx context.Context, name string, mode fs.FileMode, render func(io.Writer) error) error {
	pending, err := renameio.NewPendingFile(name, renameio.WithPermissions(mode), renameio.WithExistingPermissions())
	if err != nil {
		return cannotWrite(name, err)
	}
	defer pending.Cleanup() //nolint:errcheck // the failure that led here says more
	// After a signal, the process may end before render returns.
	defer context.AfterFunc(ctx, func() { _ = os.Remove(pending.Name()) })()
	if err := renderTo(pending, name, render); err != nil {
		return err
	}
	return cannotWrite(name, pending.CloseAtomicallyReplace())
}
