package cli

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"puppet-impact/internal/testing/gittest"
	"puppet-impact/internal/testing/puppettest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"puppet-impact": Main})
}

// TestScripts runs the real command on the scripts in testdata/script. They have these commands beside
// the standard ones, none of which needs git:
//
//	exits CODE ARG...   run puppet-impact with the arguments, and expect that exit status
//	commit              commit all files of the current folder, which becomes a repo on branch production
//	stage               stage all files
//	branch NAME         start a branch at HEAD and switch to it
//	checkout NAME       switch to a branch
//	mode PERM FILE      expect a file to have the octal permissions
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "script")) }

func scriptParams(t *testing.T, dir string) testscript.Params {
	onRepo := func(words int, do func(*gittest.Repo, []string)) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) != words {
				ts.Fatalf("expected %d arguments and no !", words)
			}
			do(gittest.At(ts, ts.MkAbs(".")), args)
		}
	}
	params := testscript.Params{
		Dir: filepath.Join("testdata", dir),
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			env.Vars = append(env.Vars, "HOME="+home, "USERPROFILE="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home, "GIT_CONFIG_NOSYSTEM=1")
			env.Values["server"] = new(*puppettest.Server)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    expectExit,
			"mode":     expectMode,
			"commit":   onRepo(0, func(r *gittest.Repo, _ []string) { r.Commit() }),
			"stage":    onRepo(0, func(r *gittest.Repo, _ []string) { r.Stage() }),
			"branch":   onRepo(1, func(r *gittest.Repo, args []string) { r.Branch(args[0]) }),
			"checkout": onRepo(1, func(r *gittest.Repo, args []string) { r.Checkout(args[0]) }),
		},
	}
	maps.Copy(params.Cmds, serverCommands())
	return params
}

func expectExit(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("puppet-impact", args[1:]...); err != nil {
		var exited interface{ ExitCode() int }
		if !errors.As(err, &exited) {
			ts.Fatalf("%v", err)
		}
		code = exited.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

func expectMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != args[0] && runtime.GOOS != "windows" {
		ts.Fatalf("%s has mode %s, want %s", args[1], got, args[0])
	}
}
