// Command puppet-impact says which nodes a change to a Puppet control repo will change, how, and
// whether any of it is wrong.
package main

import "puppet-impact/internal/cli"

func main() { cli.Main() }
