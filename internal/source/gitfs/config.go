package gitfs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	format "github.com/go-git/go-git/v5/plumbing/format/config"
)

// config is the part of git's configuration that decides how files are read.
type config struct {
	autoCRLF     bool
	ignoreModes  bool
	partial      bool
	excludesFile string
}

// Extensions that leave refs and objects where go-git finds them.
var harmlessExtensions = []string{"noop", "noop-v1", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees"}

func readConfig(commonDir string, getenv Getenv) (config, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	userDir := filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	result := config{excludesFile: filepath.Join(userDir, "ignore")}
	for _, name := range outerConfigs(home, userDir, getenv) {
		// Git accepts more than go-git does, and these files hold only preferences.
		outer, _ := decodeConfigFile(name)
		result.apply(outer, home)
	}
	name := filepath.Join(commonDir, "config")
	own, err := decodeConfigFile(name)
	if err != nil {
		return result, fmt.Errorf("%s cannot be read: %w; `git config --edit` opens it", name, err)
	}
	result.apply(own, home)
	return result, checkExtensions(own)
}

func outerConfigs(home, userDir string, getenv Getenv) (names []string) {
	if getenv("GIT_CONFIG_NOSYSTEM") == "" {
		system := "/etc/gitconfig"
		if programs := getenv("ProgramFiles"); programs != "" {
			system = filepath.Join(programs, "Git", "etc", "gitconfig")
		}
		names = append(names, cmp.Or(getenv("GIT_CONFIG_SYSTEM"), system))
	}
	if global := getenv("GIT_CONFIG_GLOBAL"); global != "" || home == "" {
		return append(names, global)
	}
	return append(names, filepath.Join(userDir, "config"), filepath.Join(home, ".gitconfig"))
}

func decodeConfigFile(name string) (*format.Config, error) {
	text, err := readOptional(name)
	if err != nil {
		return format.New(), err
	}
	return decodeConfig(text)
}

func decodeConfig(text string) (*format.Config, error) {
	decoded := format.New()
	return decoded, format.NewDecoder(strings.NewReader(text)).Decode(decoded)
}

func (c *config) apply(file *format.Config, home string) {
	for _, option := range file.Section("core").Options {
		isOff := slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(option.Value))
		switch strings.ToLower(option.Key) {
		case "autocrlf":
			c.autoCRLF = !isOff
		case "filemode":
			c.ignoreModes = isOff
		case "excludesfile":
			c.excludesFile = option.Value
			if rest, ok := strings.CutPrefix(option.Value, "~/"); ok {
				c.excludesFile = filepath.Join(home, rest)
			}
		}
	}
	for _, remote := range file.Section("remote").Subsections {
		c.partial = c.partial || remote.HasOption("promisor")
	}
}

func checkExtensions(file *format.Config) error {
	for _, option := range file.Section("extensions").Options {
		switch key := strings.ToLower(option.Key); {
		case slices.Contains(harmlessExtensions, key), key == "objectformat" && option.Value == "sha1", key == "refstorage" && option.Value == "files":
		case key == "objectformat":
			return fmt.Errorf("this repository names its objects by %s, and only SHA-1 can be read; make a copy with "+
				"`git init --object-format=sha1 COPY && git fast-export --all | git -C COPY fast-import`", option.Value)
		case key == "refstorage":
			return fmt.Errorf("this repository keeps its refs as %s, which cannot be read; run `git refs migrate --ref-format=files`", option.Value)
		default:
			return fmt.Errorf("this repository needs the git extension %s, which cannot be read; work in a fresh `git clone` of it", option.Key)
		}
	}
	return nil
}
