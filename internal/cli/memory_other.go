//go:build !linux

package cli

// adviseHugePages does nothing, since only Linux takes such advice.
func adviseHugePages(int) {}
