//go:build !unix

package fleet

import "os/exec"

// cancelWithChildren leaves a command as it is, so the end of its context kills only the command itself. An interrupt
// on a Windows console reaches its children directly.
func cancelWithChildren(*exec.Cmd) {}
