package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

var anchorResource = &Check{
	Name: "anchor_resource", Set: VoxPupuli,
	Summary: "An anchor resource is declared",
	Why:     "`contain` does what the anchor pattern was for.",
	Bad:     "anchor { 'app::begin': } -> class { 'app::db': }",
	Good:    "contain app::db",
	run: func(p *pass) {
		for _, resource := range p.resources {
			if name, _ := literalText(resource.Type); name == "anchor" {
				p.report(resource.Type, "anchor resource found")
			}
		}
	},
}

var execIdempotency = &Check{
	Name: "exec_idempotency", Set: VoxPupuli,
	Summary: "An exec runs on every Puppet run",
	Why:     "Give it `creates`, `onlyif`, `unless` or `refreshonly`.",
	Bad:     "exec { '/usr/bin/newaliases': }",
	Good:    "exec { '/usr/bin/newaliases':\n  refreshonly => true,\n}",
	run: func(p *pass) {
		guards := func(a *syntax.Attribute) bool {
			return slices.Contains([]string{"creates", "onlyif", "unless", "refreshonly", "*"}, a.Name)
		}
		isDefault := func(body *syntax.ResourceBody) bool { return is[*syntax.Default](body.Title) }
		for _, resource := range p.resources {
			name, _ := literalText(resource.Type)
			shared := slices.IndexFunc(resource.Bodies, isDefault)
			if name != "exec" || shared >= 0 && slices.ContainsFunc(resource.Bodies[shared].Attributes, guards) {
				continue
			}
			for _, body := range resource.Bodies {
				if !isDefault(body) && !slices.ContainsFunc(body.Attributes, guards) {
					p.report(body.Title, "exec without creates, onlyif, unless or refreshonly")
				}
			}
		}
	},
}

var fileEnsure = &Check{
	Name: "file_ensure", Set: VoxPupuli,
	Summary: "A file has ensure => present",
	Why:     "`present` accepts a directory or a link too, and then ignores `content`. Say `file`.",
	Bad:     "file { '/a':\n  ensure => present,\n}",
	Good:    "file { '/a':\n  ensure => file,\n}",
	run: func(p *pass) {
		for _, value := range p.values("ensure", "file") {
			if text, _ := literalText(value); text == "present" {
				p.report(value, "ensure set to present on file resource", replace(value, strings.Replace(p.Source(value), text, "file", 1)))
			}
		}
	},
}

var packageEnsure = &Check{
	Name: "package_ensure", Set: VoxPupuli,
	Summary: "A package has ensure => latest",
	Why:     "The package is then upgraded whenever its repository changes, without any review.",
	Bad:     "package { 'nginx':\n  ensure => latest,\n}",
	Good:    "package { 'nginx':\n  ensure => installed,\n}",
	run: func(p *pass) {
		for _, value := range p.values("ensure", "package") {
			if text, _ := literalText(value); text == "latest" {
				p.report(value, "ensure set to latest on package resource")
			}
		}
	},
}
