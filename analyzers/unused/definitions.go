package unused

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
)

const liveModule = `
include app
-- modules/app/manifests/init.pp --
class app {}`

var define = newRule(analyzers.Doc{
	ID:      "unused/define",
	Summary: "No node declares a resource of a defined type",
	Why:     "No catalog of the fleet has a resource of the type, so editing it changes nothing.",
	Bad: liveModule + `
-- modules/app/manifests/job.pp --
define app::job {}`,
	Good: `include app
app::job { 'backup': }`,
}, index.ResourceType, "defined type")

var function = newRule(analyzers.Doc{
	ID:      "unused/function",
	Summary: "No node calls a function",
	Why:     "No compile of the fleet calls the function, so editing it changes nothing.",
	Quiet:   "A function that a hiera.yaml names, and one in Ruby that live code names, since the agent may call it.",
	Bad: liveModule + `
-- modules/app/functions/port.pp --
function app::port() { 80 }`,
	Good: `include app
notice(app::port())`,
}, index.Function, "function")

var template = newRule(analyzers.Doc{
	ID:      "unused/template",
	Summary: "No node renders a template",
	Why:     "No compile of the fleet reads the template, so editing it changes nothing.",
	Bad: liveModule + `
-- modules/app/templates/motd.erb --
Welcome`,
	Good: `include app
file { '/etc/motd': content => template('app/motd.erb') }`,
}, index.Template, "template")

var file = newRule(analyzers.Doc{
	ID:      "unused/file",
	Summary: "No node gets a file of a module",
	Why:     "No catalog of the fleet has the file or its folder as a source, and no compile reads it.",
	Quiet:   "A file that a task names, and all files while some source is unknown.",
	Bad: liveModule + `
-- modules/app/files/motd --
Welcome`,
	Good: `include app
file { '/etc/motd': source => 'puppet:///modules/app/motd' }`,
}, index.File, "file")
