//go:build unix

package fleet

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// cancelWithChildren makes the end of a command's context kill all that the command started too, since most ENCs
// are scripts that wait for another program. The command gets a process group of its own, which the terminal's
// interrupt does not reach, so its context has to end on that signal.
func cancelWithChildren(run *exec.Cmd) {
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	run.Cancel = func() error {
		err := syscall.Kill(-run.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
}
