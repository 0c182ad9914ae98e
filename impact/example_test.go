package impact_test

import (
	"context"
	"fmt"
	"log"

	"puppet-impact/impact"
)

func Example() {
	repo, err := impact.Open("../testdata/demo/after", impact.Options{Facts: "../facts", WholeFleet: true})
	if err != nil {
		log.Fatal(err)
	}
	report, err := repo.Check(context.Background(), impact.Change{BaseDir: "../before"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Level, report.Reasons[0])
	for _, restart := range report.Plan.Restarts {
		fmt.Println(restart.Resource, restart.Nodes)
	}
	// Output:
	// WARNING changes 5 of 10 nodes
	// Service[nginx] [web01.example.com web02.example.com web03.example.com]
}

func ExampleRepo_Lint() {
	repo, err := impact.Open("../testdata/demo/before", impact.Options{Facts: "../facts"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := repo.Lint(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("fails:", report.Fails())
	// Output: fails: false
}

func ExampleCompare() {
	compile := func(dir string) *impact.Catalog {
		repo, err := impact.Open(dir, impact.Options{Facts: "../facts"})
		if err != nil {
			log.Fatal(err)
		}
		catalog, err := repo.Compile(context.Background(), "web01.example.com")
		if err != nil {
			log.Fatal(err)
		}
		return catalog
	}
	report, err := impact.Compare(context.Background(), compile("../testdata/demo/before"), compile("../testdata/demo/after"))
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range report.Changes {
		fmt.Println(change.Action, change.Resource)
	}
	// Output: modified File[/etc/nginx/nginx.conf]
}
