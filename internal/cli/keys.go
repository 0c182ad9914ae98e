package cli

import (
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change/setup"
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
				keys, unlisted, err := setup.AbsentKeys(w)
				if err != nil {
					return err
				}
				c.tellNotes(w)
				if len(unlisted) > 0 {
					c.tell("the list may lack keys that come from %s; add those under absent_keys in the settings", humanize.List(unlisted, 5))
				}
				return c.write(cmd.Context(), publicFile, func(out io.Writer) error {
					_, err := io.WriteString(out, absentKeysText(keys))
					return err
				})
			})
		},
	}
}

func absentKeysText(keys []string) string {
	lines := []string{"# The keys of the Hiera data that this repo does not hold. `puppet-impact keys` writes this file."}
	for _, key := range keys {
		lines = append(lines, "- "+strconv.Quote(key))
	}
	if len(keys) == 0 {
		lines = append(lines, "[]")
	}
	return strings.Join(lines, "\n") + "\n"
}
