// Package differential tests the compiler against results that were recorded from real Puppet.
// It holds only tests. The cases and their format are in testdata/differential.
package differential
