package meaning

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

var cronEveryMinute = analyzers.New(analyzers.Doc{
	ID:       "value/cron-every-minute",
	Severity: rules.Warning,
	Summary:  "A cron job has an hour or a day and no minute, so it runs every minute",
	Why: `The agent writes * for a field that a new job lacks, so a job with only an hour runs sixty times in that hour. Give it
a minute. If every minute is meant, say so with minute => '*'.`,
	Quiet: "Jobs that other people's classes declare.",
	Bad:   `cron { 'backup': command => '/usr/local/bin/backup', hour => 2 }`,
	Good:  `cron { 'backup': command => '/usr/local/bin/backup', hour => 2, minute => 0 }`,
}, func(pass *analyzers.Pass) {
	pass.EachOwn("Cron", func(node *analyzers.Node, job, declaration *catalog.Resource) {
		isPresent := job.Get("ensure") == nil || job.Text("ensure") == "present"
		if !isPresent || job.Get("minute") != nil || job.Get("special") != nil && job.Text("special") != "absent" {
			return
		}
		fields := []string{"hour", "weekday", "monthday", "month"}
		given := slices.IndexFunc(fields, func(field string) bool { return isRestricted(job, field) })
		if given >= 0 {
			pass.Report(analyzers.Finding{
				At: pass.At(declaration.Pos), Node: node,
				Message: job.ShownRef() + " sets " + fields[given] + " but not minute, so it runs sixty times an hour",
				Remedy:  "give it a minute, or minute => '*' if that is meant",
			})
		}
	})
})

func isRestricted(job *catalog.Resource, field string) bool {
	for _, item := range catalog.Items(job.Get(field)) {
		if word := catalog.Word(item); word != "" && word != "*" && word != "absent" {
			return true
		}
	}
	return false
}
