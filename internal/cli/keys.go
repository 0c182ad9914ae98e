package cli

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project"
)

func (c *command) keysCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keys",
		Short: "List the keys of the private Hiera data, without their values",
		Long: `Lists the top-level keys of the Hiera data that the hierarchy reads and the repo does not hold. Run it
where that data is, commit the list, and name it as absent_keys_file in the settings. Where the data is
absent, only those keys are then unknown. Run it again when the data gains a key.`,
		Example: "  puppet-impact keys --path-map /srv/private=/srv/private -o absent-keys.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.inWorkspace(project.Revision{}, func(w *project.Workspace) error {
				text, err := absentKeysText(w)
				if err != nil {
					return err
				}
				c.tellNotes(w)
				return c.write(cmd.Context(), publicFile, func(out io.Writer) error {
					_, err := io.WriteString(out, text)
					return err
				})
			})
		},
	}
}

// absentKeysText refuses to write part of the list, since a key that is missing from it is taken to be absent.
func absentKeysText(w *project.Workspace) (string, error) {
	keys, unlisted, err := w.Head.Compiler.Data().PrivateKeys()
	switch {
	case err != nil:
		return "", err
	case len(unlisted) > 0:
		return "", errors.New("the list would lack the keys of " + humanize.List(unlisted, 5) +
			"; map each folder with --path-map, an empty one if it holds nothing, and list the keys of other backends under absent_keys")
	}
	lines := []string{"# The keys of the Hiera data that this repo does not hold. `puppet-impact keys` writes this file."}
	for _, key := range keys {
		lines = append(lines, "- "+strconv.Quote(key))
	}
	if len(keys) == 0 {
		lines = append(lines, "[]")
	}
	return strings.Join(lines, "\n") + "\n", nil
}
