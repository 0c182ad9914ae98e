package hierasim_test

import (
	"fmt"

	"puppet-impact/hierasim"
)

// This lists the variables on which each Hiera level depends.
func ExampleParseConfig() {
	const text = `
version: 5
hierarchy:
  - {name: Node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: System, path: "%{facts.os.family}/%{facts.os.release.major}.yaml"}
`
	config, err := hierasim.ParseConfig("hiera.yaml", text, hierasim.EnvironmentLayer)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, level := range config.Levels {
		for token := range hierasim.Tokens(level.Locations[0].Text) {
			fmt.Println(level.Name, token.Argument)
		}
	}
	// Output:
	// Node trusted.certname
	// System facts.os.family
	// System facts.os.release.major
}
