// Package caching holds the switch that turns every cache off. Tests compare results with the switch on and
// off, and so show that no cache changes a result. docs/architecture.md lists the caches.
package caching

import (
	"os"
	"sync/atomic"
)

// Variable is the environment variable that turns the caches off when it is not empty.
const Variable = "PUPPET_IMPACT_NO_CACHES"

var off atomic.Bool

func init() { off.Store(os.Getenv(Variable) != "") }

// On reports whether a result may be taken from a cache.
func On() bool { return !off.Load() }

// TurnOff turns the caches off in the whole process, until restore is called.
func TurnOff() (restore func()) {
	was := off.Swap(true)
	return func() { off.Store(was) }
}
