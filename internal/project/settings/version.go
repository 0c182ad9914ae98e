package settings

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// PuppetVersion is the release that a server runs. The zero value is not set. A pointer to one is a flag's value.
type PuppetVersion struct {
	// Major is 7 or 8.
	Major int
	// Minor counts only if HasMinor is set. A major version alone stands for any of its releases.
	Minor    int
	HasMinor bool
	// OpenVox says that the server is OpenVox, whose versions continue those of Puppet.
	OpenVox bool
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(openvox|puppet)[ _-]?)?([78])(?:\.(?:(\d{1,3})|[x*])(?:\.[\w*.+-]+)?)?$`)
})

// ParsePuppetVersion reads a version such as 8, 8.10, 7.34.0, openvox or openvox-8.28. A patch level is dropped.
func ParsePuppetVersion(text string) (PuppetVersion, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "openvox" {
		return PuppetVersion{Major: 8, OpenVox: true}, nil
	}
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return PuppetVersion{}, errors.New("the version of Puppet must be 7 or 8, a release such as 8.10, or one of OpenVox such as openvox-8.28")
	}
	version := PuppetVersion{OpenVox: parts[1] == "openvox", HasMinor: parts[3] != ""}
	// The pattern admits only small numbers, and a minor version that is absent is 0.
	version.Major, _ = strconv.Atoi(parts[2])
	version.Minor, _ = strconv.Atoi(parts[3])
	return version, nil
}

// String returns the text that ParsePuppetVersion reads, or "" for the zero value.
func (v PuppetVersion) String() string {
	if v.Major == 0 {
		return ""
	}
	text := strconv.Itoa(v.Major)
	if v.HasMinor {
		text += "." + strconv.Itoa(v.Minor)
	}
	if v.OpenVox {
		text = "openvox-" + text
	}
	return text
}

// Set implements pflag.Value.
func (v *PuppetVersion) Set(text string) (err error) {
	*v, err = ParsePuppetVersion(text)
	return err
}

// Type implements pflag.Value.
func (*PuppetVersion) Type() string { return "version" }
