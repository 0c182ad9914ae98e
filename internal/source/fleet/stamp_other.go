//go:build !unix

package fleet

// stampOf has no stamp to give where a program can set all of a file's times.
func stampOf(string) (stamp, bool) { return stamp{}, false }
